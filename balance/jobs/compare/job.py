"""The compare job: two sides, matched by scenario, and run on the same seeds."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, replace
from functools import partial
from typing import Any, NamedTuple

from ...reports.common.controls import controlled
from ...reports.common.overwrite import Claim
from ...reports.common.provenance import COUNT_KEYS, SEED_KEYS
from ...reports.comparison import storage
from ...reports.comparison.data import GATES, ComparisonContext, Run
from ...reports.comparison.result import Comparison, as_result
from ...reports.comparison.spreads import SweepLayout
from ...runtime import engine
from ...runtime.job import Context
from ...scenarios.game.database import GameData
from ...scenarios.importers.server.sources import SourcesLike
from ...scenarios.inputs.errors import ScenarioError, shown, suggestion
from ...scenarios.inputs.fields import Amount, Several, validated
from ...scenarios.inputs.names import snake
from ...scenarios.sweeps.schema import Positive
from .pairs import Pair, described, with_precision
from .patching import Patching, patching
from .shared_settings import shared_with_base
from .sides import Entry, Side, SideLike, default_candidate, read_side, runnable
from .sweeps import merged_layouts
from .tasks import Sampling, Source, Task, check_total, source_of, stated_timelines


@dataclass(frozen=True, kw_only=True)
class Request:
    """The arguments of `petbalance.compare`."""

    base: SideLike | None = None
    candidate: SideLike | None = None
    overrides: Mapping[str, Any] | None = None
    patch: SourcesLike = None
    commits: str | None = None
    paths: SourcesLike = ()
    timelines: int | None = None
    target_error: float | None = None
    estimator: str | None = None
    seed: int | None = None
    threshold: float = 0.5
    spread: float | None = None
    fail_on: Any = ()  # A gate's name, several with commas between them, or an iterable of those.
    threads: int | None = None


class _Options(Sampling):
    """The request's plain options, once checked."""

    threshold: Amount = 0.5
    spread: Positive | None = None
    fail_on: Several[str] = ()


class _Matching(NamedTuple):
    entries: dict[str, tuple[Entry, Entry]]  # The base's and the candidate's, by the name that the results use.
    added: list[str]  # Names that only the candidate has.
    removed: list[str]  # Names that only the base has.


class _LoneCell(NamedTuple):
    """A cell of a sweep that one side lacks, such as a new family's. It counts in the other side's spread."""

    side: str  # base or candidate
    name: str
    task: Task


@dataclass(frozen=True)
class CompareJob:
    pairs: dict[str, Pair]
    lone_cells: list[_LoneCell]
    description: ComparisonContext
    threads: int

    @property
    def claim(self) -> Claim:
        return storage.claim(self.description, sum(pair.base.timelines for pair in self.pairs.values()))

    def run(self, context: Context) -> Comparison:
        from ...reports.comparison.measuring import compared  # It imports pandas, which bad input need not wait for.

        return as_result(compared(self._runs(context), self._with_lone_means(context)))

    def _with_lone_means(self, context: Context) -> ComparisonContext:
        means: dict[str, dict[str, float]] = {"base": {}, "candidate": {}}
        untimed = []
        for done, (side, name, task) in enumerate(self.lone_cells):
            run = task.run(self.threads, partial(context.report, done, len(self.lone_cells), "unmatched cells"))
            means[side][name] = float(controlled(run.columns[run.metric], run.luck).mean())
            if side == "candidate" and run.outlived.any():
                untimed.append(name)
        return replace(self.description, lone_means=means, untimed=untimed)

    def _runs(self, context: Context) -> Iterator[tuple[str, Run, Run]]:
        """Simulates one scenario at a time, so that only one scenario's damage by ability is in memory."""
        total = len(self.pairs)
        for done, (name, pair) in enumerate(self.pairs.items()):
            report = partial(context.report, done, total, "scenarios")
            yield name, *pair.run(self.threads, report)
        context.report(total, total, "scenarios")


def plan(request: Request, game: GameData) -> CompareJob:
    options = validated(_Options, {name: getattr(request, name) for name in _Options.model_fields})
    gates = [_gate(name) for names in options.fail_on for name in names.split(",")]
    overridden, changes = _split_overrides(request.overrides or {})
    sampling = Sampling(
        timelines=options.timelines or overridden.timelines,
        seed=options.seed,
        target_error=options.target_error or overridden.target_error,
        estimator=options.estimator or overridden.estimator,
    )
    patches, base, candidate = _sides(request, game, reruns_candidate=bool(changes) or overridden.seed is not None)
    game = patches.game
    matching = _matched(base, candidate)
    layouts = _layouts(base, candidate, options.spread, gates)
    if options.spread and "spread" not in gates:
        gates.append("spread")

    pairs = {}
    for name, (old, new) in matching.entries.items():
        on_base = shared_with_base(changes, old, game)
        sources = (source_of(name, old, on_base, game), source_of(name, new, changes, game))
        stored = [entry for entry in (old, new) if isinstance(entry, Run)]
        pairs[name] = _pair(name, sources, stored, sampling, candidate_seed=overridden.seed)
    pairs, precision_notes = with_precision(pairs, sampling)
    check_total(pair.base for pair in pairs.values())

    notes = [*patches.idle_update_notes(), *patches.notes]
    notes += [*base.notes, *candidate.notes, *_stored_notes(pairs, sampling), *precision_notes]
    description = ComparisonContext(
        base=base.label,
        candidate=_candidate_label(request, candidate, patches),
        threshold_pct=options.threshold,
        fail_on=gates,
        setups={name: _setups(pair, patches) for name, pair in pairs.items()},
        added=matching.added,
        removed=matching.removed,
        statements=patches.statement_rows(),
        changes=patches.change_rows(),
        notes=list(dict.fromkeys(notes)),
        chose_scenarios=patches.chose_scenarios,
        sampling=described(pairs),
        sweeps=layouts,
    )
    swept = {name for layout in layouts for row in layout["cells"] for name in row}
    lone_cells = [
        *_lone_cells("base", base, swept.intersection(matching.removed), {}, sampling, game),
        *_lone_cells("candidate", candidate, swept.intersection(matching.added), changes, sampling, game),
    ]
    threads = engine.thread_count(request.threads)
    return CompareJob(pairs=pairs, lone_cells=lone_cells, description=description, threads=threads)


def _sides(request: Request, game: GameData, reruns_candidate: bool) -> tuple[Patching, Side, Side]:
    """The patches, the base and the candidate. With `reruns_candidate`, a stored candidate stands for its scenario."""
    with patching(request.patch, request.commits, request.paths, game) as patches:
        game = patches.game
        base = _base_side(request, patches)
        candidate = default_candidate(base, game) if request.candidate is None else read_side(request.candidate, game)
        candidate = patches.on(candidate)
        return patches, base, runnable(candidate, game) if reruns_candidate else candidate


def _setups(pair: Pair, patches: Patching) -> dict[str, Any]:
    """The provenance of each side of a scenario."""
    return {"base": asdict(pair.base.provenance), "candidate": asdict(patches.stated_in(pair.candidate.provenance))}


def _layouts(base: Side, candidate: Side, goal_pct: float | None, gates: list[str]) -> list[SweepLayout]:
    """The sweeps whose spread is compared. Refuses a gate on spread that could never fail."""
    are_single = base.is_one_sweep and candidate.is_one_sweep
    layouts = [] if base.single else merged_layouts(base.sweeps, candidate.sweeps, are_single, goal_pct)
    if goal_pct and not layouts:
        raise ScenarioError("spread", "needs a sweep over families; compare a sweep file, such as levels.")
    if "spread" in gates and not any(layout["goal_pct"] for layout in layouts):
        raise ScenarioError(
            "fail_on", "has the gate spread, and no sweep has a goal; give --spread or sweep.spread_pct."
        )
    return layouts


def _lone_cells(
    which: str, side: Side, names: set[str], changes: Mapping[str, Any], asked: Sampling, game: GameData
) -> Iterator[_LoneCell]:
    for name in sorted(names):
        source = source_of(name, side.entries[name], changes, game)
        timelines = source.timelines if isinstance(source, Run) else asked.timelines or stated_timelines(source)
        seed = source.provenance.seed if asked.seed is None else asked.seed
        estimator = asked.estimator or source.provenance.scenario.get("estimator", "plain")
        yield _LoneCell(side=which, name=name, task=_task(source, seed, timelines)._replace(estimator=estimator))


def _gate(name: str) -> str:
    gate = snake(name).replace("_", "-")
    if gate not in GATES:
        raise ScenarioError("fail_on", f"there is no gate {shown(name)}; {suggestion(gate, GATES)}")
    return gate


def _split_overrides(overrides: Mapping[str, Any]) -> tuple[Sampling, dict[str, Any]]:
    """The count, the seed and the precision among the overrides, and the rest, which change the candidate's scenario.

    A seed that is set this way is the candidate's alone, which unpairs the sides.
    """
    sampling = {}
    changes = {}
    for key, value in overrides.items():
        if snake(str(key)) in SEED_KEYS:
            sampling["seed"] = value
        elif snake(str(key)) in COUNT_KEYS:
            sampling["timelines"] = value
        elif snake(str(key)) in Sampling.model_fields:
            sampling[snake(str(key))] = value
        elif snake(str(key).partition(".")[0]) == "sweep":
            raise ScenarioError(str(key), "cannot be set here, as both sides need the same cells; set it in the file.")
        else:
            changes[key] = value
    return validated(Sampling, sampling), changes


def _base_side(request: Request, patches: Patching) -> Side:
    """The side that was named. A patch alone gets plain scenarios of the pets that it concerns."""
    if request.base is not None:
        return read_side(request.base, patches.game)
    if not patches.is_given or request.candidate is not None:
        raise ScenarioError("base", "is missing; name a scenario, a folder or a stored result, or give --patch.")
    return patches.plain_side()


def _candidate_label(request: Request, candidate: Side, patches: Patching) -> str:
    """What the candidate is called, as in "cat with buff.sql, pet.level=70"."""
    applied = patches.labels
    applied += [f"{key}={value}" for key, value in (request.overrides or {}).items()]
    if request.base is None:
        return ", ".join(applied)
    return f"{candidate.label} with {', '.join(applied)}" if applied else candidate.label


def _matched(base: Side, candidate: Side) -> _Matching:
    """Pairs scenarios by name. A single base is set against every candidate, whatever their names."""
    old = base.entries
    new = candidate.entries
    if candidate.single and len(old) == 1:
        (old_name,) = old
        (new_name,) = new
        name = old_name if old_name == new_name else f"{new_name} vs {old_name}"
        return _Matching({name: (old[old_name], new[new_name])}, added=[], removed=[])
    if base.single and new:
        (only,) = old.values()
        return _Matching({name: (only, entry) for name, entry in new.items()}, added=[], removed=[])
    entries = {name: (old[name], entry) for name, entry in new.items() if name in old}
    if candidate.single and old and not entries:
        (name,) = new
        raise ScenarioError("", f"holds no scenario called {shown(name)}; {suggestion(name, old)}", base.label)
    added = [name for name in new if name not in old]
    removed = [] if candidate.single else [name for name in old if name not in new]
    return _Matching(entries, added=added, removed=removed)


def _pair(
    name: str, sources: tuple[Source, Source], stored: list[Run], asked: Sampling, candidate_seed: int | None
) -> Pair:
    """Gives both sides of a scenario their seed and count.

    A stored side fixes them. Otherwise they are those that were asked for, or else the base's own.
    """
    old, new = sources
    timelines = min(run.timelines for run in stored) if stored else asked.timelines or stated_timelines(old)
    if timelines < 2:
        raise ScenarioError("timelines", "should be at least 2, as one timeline gives no interval.", name)
    seed = asked.seed
    if seed is None:
        seed = stored[0].provenance.seed if stored else old.provenance.seed
    base = _task(old, seed, timelines)
    candidate = _task(new, seed if candidate_seed is None else candidate_seed, timelines)
    if base.metric != candidate.metric:
        problem = f"the base measures {base.metric} and the candidate {candidate.metric}; give both the same metric."
        raise ScenarioError("", problem, name)
    return Pair(base=base, candidate=candidate)


def _task(source: Source, seed: int, timelines: int) -> Task:
    """A task for this source. A stored one keeps the seed that it was run with."""
    return Task(source=source, seed=source.provenance.seed if isinstance(source, Run) else seed, timelines=timelines)


def _stored_notes(pairs: Mapping[str, Pair], asked: Sampling) -> Iterator[str]:
    """Notes on what a stored side takes away from the comparison."""
    if asked.timelines and any(pair.base.timelines != asked.timelines for pair in pairs.values()):
        yield f"A stored result sets the number of timelines, in place of the {asked.timelines:,} asked for."
    sources = (task.source for pair in pairs.values() for task in (pair.base, pair.candidate))
    if any(isinstance(source, Run) and not source.has_damage for source in sources):
        yield "A stored arena result or sweep has no damage by ability, so only its metric and lengths are compared."

"""Planning a comparison, which checks all of its input, and then running it."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import asdict, replace
from pathlib import Path
from typing import Annotated, Any, NamedTuple

from pydantic import Field

from ...reports.common.provenance import Provenance
from ...reports.comparison.result import GATES, Comparison, Context
from ...reports.comparison.runs import Run
from ...runtime.models import Model, prepare
from ...scenarios.game.schema import Seed
from ...scenarios.inputs.errors import ScenarioError, shown, suggestion
from ...scenarios.inputs.fields import Amount, Several, Table, Whole, validated
from ...scenarios.inputs.names import snake
from .patching import Patching
from .sides import MOST_TIMELINES, Entry, Side, SideLike, counterpart, document_of, read_side, runnable

DEFAULT_TIMELINES = 10_000
# The keys that set the seed and the count. An arena config has the game's own words for them.
_EFFORT = {"seed": "seed", "random_seed": "seed", "timelines": "timelines", "matches": "timelines"}


class Terms(Table):
    timelines: Annotated[Whole, Field(ge=2, le=MOST_TIMELINES)] | None = None
    seed: Seed | None = None
    threshold: Amount = 0.5
    fail_on: Several[str] = ()


class Task(NamedTuple):
    """One side of one scenario."""

    source: Model | Run
    seed: int
    timelines: int

    @property
    def metric(self) -> str:
        return self.source.metric if isinstance(self.source, Run) else self.source.metrics[0]

    @property
    def provenance(self) -> Provenance:
        """Its scenario states the seed that was used, so that it gives this run again."""
        provenance = self.source.provenance
        key = next((key for key in provenance.scenario if _EFFORT.get(key) == "seed"), "seed")
        restated = {key: self.seed} if provenance.seed != self.seed else {}
        return replace(provenance, seed=self.seed, scenario=provenance.scenario | restated)

    def run(self, threads: int) -> Run:
        if isinstance(self.source, Run):
            return self.source.trimmed(self.timelines)
        sample = self.source.sample(self.seed, 0, self.timelines, threads)
        return Run(self.metric, sample.columns, sample.abilities(), self.provenance).trimmed()


class Plan(NamedTuple):
    pairs: dict[str, tuple[Task, Task]]
    context: Context

    @property
    def timelines(self) -> int:
        return sum(base.timelines for base, _ in self.pairs.values())

    def run(self, threads: int, progress: Callable[[int], None] = lambda done: None) -> Comparison:
        from ...reports.comparison.building import build

        def runs() -> Iterator[tuple[str, Run, Run]]:
            for done, (name, (base, candidate)) in enumerate(self.pairs.items()):
                progress(done)
                yield name, base.run(threads), candidate.run(threads)

        return build(runs(), self.context)


def plan(
    base: SideLike | None,
    candidate: SideLike | None,
    overrides: Mapping[str, Any],
    patch: str | os.PathLike[str] | None,
    terms: Terms,
) -> Plan:
    """Raises ScenarioError or StorageError for bad input, and simulates nothing."""
    gates = [_gate(name) for names in terms.fail_on for name in names.split(",")]
    # The seed and the count are not the model's. A seed here is the candidate's alone, which unpairs the sides.
    own = {key: _EFFORT[snake(str(key))] for key in overrides if snake(str(key)) in _EFFORT}
    asked = validated(Terms, {meaning: overrides[key] for key, meaning in own.items()})
    terms = terms.model_copy(update={"timelines": terms.timelines or asked.timelines})
    changes = {key: value for key, value in overrides.items() if key not in own}
    applied = [f"{key}={value}" for key, value in overrides.items()]
    statements, patched = [], {}
    if patch is not None:
        from .sql_patch import read_patch

        sql = read_patch(Path(patch))
        patched, applied = sql.overrides, [Path(patch).name, *applied]
        fields = ("line", "text", "status", "detail")
        statements = [{field: getattr(statement, field) for field in fields} for statement in sql.statements]
    if base is not None:
        before = read_side(base)
    elif patch is not None and candidate is None:
        before = Side("the game's tables", {document.name: document for document in sql.scenarios()})
    else:
        raise ScenarioError("base", "is missing; name a scenario, a folder or a stored result, or give --patch.")
    after = counterpart(before) if candidate is None else read_side(candidate)
    if changes or patched or asked.seed is not None:
        after = runnable(after)
    label = ", ".join(applied) if base is None else " with ".join(filter(None, (after.label, ", ".join(applied))))
    matched, added, removed = _matched(before, after)
    patching = Patching(patched, changes)
    pairs = {name: _pair(name, *entries, patching, terms, asked.seed) for name, entries in matched.items()}
    _check_size(base for base, _ in pairs.values())
    notes = list(dict.fromkeys([*patching.notes, *before.notes, *after.notes, *_stored_notes(pairs, terms)]))
    setups = {
        name: {"base": asdict(old.provenance), "candidate": asdict(new.provenance)}
        for name, (old, new) in pairs.items()
    }
    return Plan(pairs, Context(before.label, label, terms.threshold, gates, setups, added, removed, statements, notes))


def plan_baseline(side: SideLike, overrides: Mapping[str, Any], terms: Terms) -> dict[str, Task]:
    tasks = {}
    for name, entry in runnable(read_side(side)).entries.items():
        source = _source(name, entry, overrides)
        seed = source.provenance.seed if terms.seed is None else terms.seed
        tasks[name] = Task(source, seed, terms.timelines or _own_timelines(source))
    if not tasks:
        raise ScenarioError("", "holds no scenario.", str(side))
    _check_size(tasks.values())
    return tasks


def _stored_notes(pairs: Mapping[str, tuple[Task, Task]], terms: Terms) -> Iterator[str]:
    if terms.timelines and any(base.timelines != terms.timelines for base, _ in pairs.values()):
        yield f"A stored side sets the number of timelines, in place of the {terms.timelines:,} asked for."
    if any(isinstance(task.source, Run) and not task.source.has_damage for pair in pairs.values() for task in pair):
        yield "A stored arena result has no damage by ability, so only its winners and lengths are compared."


def _gate(name: str) -> str:
    gate = snake(name).replace("_", "-")
    if gate not in GATES:
        raise ScenarioError("fail_on", f"there is no gate {shown(name)}; {suggestion(gate, GATES)}")
    return gate


def _matched(base: Side, candidate: Side) -> tuple[dict[str, tuple[Entry, Entry]], list[str], list[str]]:
    """Pairs by name, and the names that only the candidate has, and that only the base has."""
    old, new = base.entries, candidate.entries
    if candidate.single and len(old) == 1:
        (first,), (second,) = old, new
        return {first if first == second else f"{second} vs {first}": (old[first], new[second])}, [], []
    if base.single and new:
        (yardstick,) = old.values()
        return {name: (yardstick, entry) for name, entry in new.items()}, [], []
    matched = {name: (old[name], entry) for name, entry in new.items() if name in old}
    if candidate.single and old and not matched:
        (name,) = new
        raise ScenarioError("", f"holds no scenario called {shown(name)}; {suggestion(name, old)}", base.label)
    removed = [] if candidate.single else [name for name in old if name not in new]
    return matched, [name for name in new if name not in old], removed


def _pair(
    name: str, old: Entry, new: Entry, patching: Patching, terms: Terms, candidate_seed: int | None
) -> tuple[Task, Task]:
    """A stored side fixes the seed and the count. Otherwise they are those asked for, or else the base's."""
    overrides = patching.overrides(name, old, new)
    sources = _source(name, old, overrides.base), _source(name, new, overrides.candidate)
    stored = [entry for entry in (old, new) if isinstance(entry, Run)]
    timelines = min(run.timelines for run in stored) if stored else terms.timelines or _own_timelines(sources[0])
    if timelines < 2:
        raise ScenarioError("timelines", "should be at least 2, as one timeline gives no interval.", name)
    seed = (stored or sources)[0].provenance.seed if terms.seed is None else terms.seed
    base, candidate = (
        Task(source, source.provenance.seed if isinstance(source, Run) else wanted, timelines)
        for source, wanted in zip(sources, (seed, seed if candidate_seed is None else candidate_seed), strict=True)
    )
    if base.metric != candidate.metric:
        problem = f"the base measures {base.metric} and the candidate {candidate.metric}; compare like with like."
        raise ScenarioError("", problem, name)
    return base, candidate


def _source(name: str, entry: Entry, overrides: Mapping[str, Any]) -> Model | Run:
    """A stored run stands unless something in its scenario changes."""
    return entry if isinstance(entry, Run) and not overrides else prepare(document_of(entry, name), overrides)


def _own_timelines(source: Model | Run) -> int:
    stated = (count for key, count in source.provenance.scenario.items() if _EFFORT.get(key) == "timelines")
    return int(next(stated, DEFAULT_TIMELINES))


def _check_size(tasks: Iterable[Task]) -> None:
    if (total := sum(task.timelines for task in tasks)) > MOST_TIMELINES:
        raise ScenarioError("timelines", f"come to {total:,} over all scenarios; the limit is {MOST_TIMELINES:,}.")

"""From a page's choices to the requests that the command line would build, and to their results."""

from __future__ import annotations

import json
import shlex
import threading
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, TypeVar

import tomli_w

from ..jobs import explain, listing, rankings, run, trace
from ..jobs.analysis import solve
from ..jobs.compare import job as compare
from ..jobs.game import unpatched
from ..jobs.run import RunJob
from ..jobs.sweep import job as sweep
from ..reports.analysis.result import Solution
from ..reports.comparison.charts import for_pull_request
from ..reports.lookup.result import Ledger
from ..reports.ranking.result import Ranking
from ..reports.run.result import Result
from ..reports.sweep.result import Sweep
from ..reports.trace.result import Trace
from ..runtime.job import Context, Job, execute
from ..scenarios.game.database import GameData
from ..scenarios.game.documents import ScenarioLike, beside, read_scenario
from ..scenarios.importers.server.own_tuning import OwnTuning
from ..scenarios.importers.server.writing import as_sql
from ..scenarios.inputs.overrides import overridden
from ..scenarios.pets.setup import Setup
from .choices import Choices
from .library import Library

Answer = TypeVar("Answer")

TUNING_FILE = "tuning.toml"
SCENARIO_FILE = "scenario.json"

_ROUGH_RUN_TIMELINES = 512
_ROUGH_FAMILY_TIMELINES = 128  # The fewest that the controlled estimator takes.
_LEVEL_TIMELINES = 256
_LEVELS_SWEEP = "levels"
_USUAL_GEAR = "dungeon"
_REMEMBERED_BASES = 16
# The parts of a scenario that change the game, and so hold for any pet at any level.
_GAME_KEYS = ("rules", "switches", "abilities", "auras", "families", "tuning", "gear_tiers")


class Pair(NamedTuple):
    """One question's answer without the edits, and with them."""

    base: Any
    edited: Any


class Questions:
    """Asks one library's questions. Several pages and threads may share it."""

    def __init__(self, library: Library, threads: int | None = None) -> None:
        self.library = library
        self._game = library.game
        self._threads = threads
        self._bases: dict[str, Any] = {}
        self._lock = threading.Lock()

    def check(self, choices: Choices) -> Setup:
        """The scenario under these choices. Raises ScenarioError for a bad one, and simulates nothing."""
        return self._run_job(choices, rough=False).setup

    # Each of these gives the base beside the edited scenario.

    def runs(self, choices: Choices, context: Context, rough: bool = False) -> Pair:
        return self._paired(f"run {rough}", lambda each: self._run_job(each, rough), choices, context)

    def families(self, choices: Choices, context: Context, rough: bool = False) -> Pair:
        def job(each: Choices) -> Job[Ranking]:
            count = _ROUGH_FAMILY_TIMELINES if rough else None
            return rankings.plan(rankings.Request(of="families", timelines=count, **self._arguments(each)), self._game)

        return self._paired(f"families {rough}", job, choices, context)

    def levels(self, choices: Choices, context: Context) -> Pair:
        def job(each: Choices) -> Job[Sweep]:
            scenario, game = self._across_levels(each, each.gear or _USUAL_GEAR)
            request = sweep.Request(
                scenario=scenario, timelines=_LEVEL_TIMELINES, estimator="controlled", threads=self._threads
            )
            return sweep.plan(request, game)

        return self._paired("levels", job, choices, context)

    def _paired(self, question: str, job: Callable[[Choices], Job[Any]], choices: Choices, context: Context) -> Pair:
        """Remembers the base's answer for as long as the scenario's file stays as it is."""
        written = json.dumps(self.library.document(choices.scenario).data, default=str)
        key = "\n".join((question, choices.untouched.to_text(), written))
        base = self._bases.get(key) or execute(job(choices.untouched), context)
        with self._lock:
            self._bases[key] = self._bases.pop(key, base)  # Now the most recent.
            if len(self._bases) > _REMEMBERED_BASES:
                del self._bases[next(iter(self._bases))]
        return Pair(base, execute(job(choices), context) if choices.tuning else base)

    # Looking closer, and solving.

    def result(self, choices: Choices, context: Context) -> Result:
        return execute(self._run_job(choices, rough=False), context)

    def ledger(self, choices: Choices, subject: str) -> Ledger:
        scenario = self.library.scenario(choices.scenario)
        request = explain.Request(scenario=scenario, subject=subject, overrides=self._overrides(choices))
        return execute(explain.plan(request, self._game))

    def timeline(self, choices: Choices, timeline: str, context: Context) -> Trace:
        return execute(trace.plan(trace.Request(timeline=timeline, **self._arguments(choices)), self._game), context)

    def solution(self, choices: Choices, families: list[str], spread_pct: float, context: Context) -> Solution:
        """Starts from the present edits."""
        scenario, game = self._across_levels(choices, choices.gear)
        request = solve.Request(scenario=scenario, families=families or None, spread=spread_pct, threads=self._threads)
        return execute(solve.plan(request, game), context)

    def with_answer(self, choices: Choices, solution: Solution) -> Choices:
        """The choices whose edits give what a solution found."""
        patch = self._own_tuning(choices).patch_for(self._edits(choices) | solution.values)
        return choices.changed(tuning={key.removeprefix("tuning."): value for key, value in patch.items()})

    def stock_values(self, choices: Choices, containing: str = "") -> dict[str, Any]:
        """Tuning keys with their values in the base. With a row's name, every key that the row takes."""
        overrides = self._game_keys(choices.untouched)
        request = listing.Request(topic="tuning", containing=containing, overrides=overrides)
        game = self.library.document(choices.scenario).game
        return {row["name"]: row["value"] for row in execute(listing.plan(request, game)).topics["tuning"]}

    # What a user takes away.

    def tuning_file(self, choices: Choices) -> bytes:
        self.check(choices)
        return tomli_w.dumps({"tuning": choices.tuning}).encode()

    def scenario_file(self, choices: Choices) -> bytes:
        """It is without the patches that the workbench was started with, as the commands give those again."""
        document = read_scenario(self.library.scenario(choices.scenario), unpatched(self._game))
        return json.dumps(document.data, indent=2, default=str).encode()

    def sql_patch(self, choices: Choices) -> bytes:
        """It names in comments what SQL cannot express."""
        return as_sql(self._edits(choices), self.library.document(choices.scenario)).text.encode()

    def comparison_chart(self, choices: Choices) -> bytes:
        """The spread by level before and after the edits, as `compare` draws it for a pull request."""
        base, game = self._across_levels(choices.untouched, choices.gear)
        edited, _ = self._across_levels(choices, choices.gear)
        request = compare.Request(
            base=base, candidate=edited, timelines=_LEVEL_TIMELINES, estimator="controlled", threads=self._threads
        )
        return for_pull_request(execute(compare.plan(request, game)))

    def commands(self, choices: Choices) -> list[str]:
        """The command lines that give the page's figures, beside the downloaded tuning file."""
        words = [self.library.argument(choices.scenario) or SCENARIO_FILE, *self.library.game_options]
        for key, value in self._settings(choices).items():
            words += ["--set", f"{key}={value if isinstance(value, str) else _inline_table(value)}"]
        if choices.tuning:
            words += ["--patch", TUNING_FILE]
        return [shlex.join(["petbalance", command, *words]) for command in ("run", "families")]

    # Requests.

    def _run_job(self, choices: Choices, rough: bool) -> RunJob:
        count = _ROUGH_RUN_TIMELINES if rough else None
        return run.plan(run.Request(timelines=count, **self._arguments(choices)), self._game)

    def _arguments(self, choices: Choices) -> dict[str, Any]:
        scenario = self.library.scenario(choices.scenario)
        return {"scenario": scenario, "overrides": self._overrides(choices), "threads": self._threads}

    def _overrides(self, choices: Choices) -> dict[str, Any]:
        return self._settings(choices) | self._edits(choices)

    def _edits(self, choices: Choices) -> dict[str, Any]:
        """The edits as overrides. They are a patch, as the downloaded file is, so a factor multiplies the base."""
        return self._own_tuning(choices).overrides_for(choices.edits) if choices.tuning else {}

    def _own_tuning(self, choices: Choices) -> OwnTuning:
        return OwnTuning(self.library.document(choices.scenario))

    def _settings(self, choices: Choices) -> dict[str, Any]:
        """Another family than the scenario's own takes the talents with which `families` ranks it."""
        settings = choices.settings
        if settings.pop("pet.family", None) is None:
            return settings
        request = rankings.Request(of="families", scenario=self.library.scenario(choices.scenario), overrides=settings)
        return settings | rankings.family_settings(request, self._game, str(choices.family))

    def _game_keys(self, choices: Choices) -> dict[str, Any]:
        data = self.library.document(choices.scenario).data
        own = {key: data[key] for key in _GAME_KEYS if key in data}
        return overridden(own, {**({"rules": choices.rules} if choices.rules else {}), **self._edits(choices)})

    def _across_levels(self, choices: Choices, gear: str | None) -> tuple[ScenarioLike, GameData]:
        """A sweep and its game: the scenario's own, or else the bundled one over levels, in one tier of gear or all."""
        document = self.library.document(choices.scenario)
        if isinstance(table := document.data.get("sweep"), Mapping):
            if isinstance(variants := table.get("variants"), str):
                table = {**table, "variants": str(beside(document.folder, variants))}
            return {**document.data, **self._game_keys(choices), "sweep": table}, document.game
        grid = {"sweep": {"grid": {"gear": [gear]}}} if gear else {}
        return {"extends": _LEVELS_SWEEP, **self._game_keys(choices), **grid}, document.game


def _inline_table(value: Any) -> str:
    """A number or a table of ranks, as `--set` reads it."""
    return json.dumps(dict(value) if isinstance(value, Mapping) else value, separators=(",", ":"))

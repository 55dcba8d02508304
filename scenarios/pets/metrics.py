"""The columns by which a pet scenario is judged, and what each needs of the scenario."""

from ..inputs.errors import ScenarioError
from ..inputs.notes import Kind, Notes
from .schema import COUNT_METRICS, Scenario

_FRACTION_KEYS = ("below_35_fraction", "below_20_fraction")
# The key without which a metric has no column.
_NEEDS = {
    "owner_dps": "owner.rotation",
    "total_dps": "owner.rotation",
    "time_to_kill_s": "target.health",
    "burst_dps": "fight.burst_window_s",
    "damage_per_summoning": "a short-lived summon, and no [stable]",
    "damage_taken": "[[incoming]]",
}


def metrics_of(scenario: Scenario, is_short_lived: bool) -> tuple[str, ...]:
    """The columns worth summarising, the main one first. Raises ScenarioError for a `metric` that has no column."""
    metrics = ["total_dps", "pet_dps", "owner_dps"] if scenario.owner.rotation else ["pet_dps"]
    if scenario.target.health:
        metrics += ["time_to_kill_s", "killed"]
    if scenario.fight.burst_window_s:
        metrics.append("burst_dps")
    if is_short_lived:
        metrics.append("damage_per_summoning")
    if scenario.keeps_counts:
        metrics += COUNT_METRICS
    chosen = scenario.metric or metrics[0]
    has_column = chosen in metrics or chosen not in _NEEDS or (chosen == "damage_taken" and scenario.incoming)
    if not has_column:
        raise ScenarioError("metric", f"{chosen} needs {_NEEDS[chosen]}; add that, or choose another metric.")
    return tuple(dict.fromkeys([chosen, *metrics]))


def note_health(scenario: Scenario, notes: Notes) -> None:
    """Says which keys a target's health makes idle, and what it leaves out."""
    if not scenario.target.health:
        return
    if given := [f"fight.{key}" for key in _FRACTION_KEYS if key in scenario.fight.model_fields_set]:
        notes.add(Kind.UNUSED, f"Execute phases follow target.health, so these are not used: {', '.join(given)}.")
    if scenario.metric == "time_to_kill_s":
        text = "Where the target outlives a fight, its time to kill counts as that fight's length; see `killed`."
        notes.add(Kind.ADVICE, text)
    if scenario.target.count > 1:
        notes.add(Kind.ADVICE, "target.health is the main target's, and the fight ends when that one dies.")
    if any(event.rest_s for event in scenario.events):
        notes.add(Kind.ADVICE, "target.health is one pool for all the pulls, and the fight ends when it is gone.")

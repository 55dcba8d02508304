"""The pets that a scenario brings out, and which of them is out at each of its events."""

from typing import NamedTuple

from ...kernels import vocabulary as v
from ..game.schema import Pet
from ..inputs.errors import ScenarioError, shown, suggestion
from ..inputs.fields import to_ms
from ..inputs.names import folded, snake
from ..inputs.notes import Kind, Notes
from ..timeline.builder import PlanBuilder
from .aura_slots import AuraSlots
from .inputs import Inputs
from .loadout import Loadout, new_loadout
from .schema import Event


class Moment(NamedTuple):
    """One occurrence of an event."""

    at_ms: int
    key: str
    event: Event
    team: str  # The one that is out just before.


class Roster:
    """Who is out at each moment. That is known in advance, as only events swap pets.

    Attributes
    ----------
    teams : dict of str to list of Loadout
        By a pet's folded name: that pet, or each member of its pack.
    first : str
        The team that is out at the pull.
    moments : list of Moment
        In order of time.
    left_out : dict
        Its keys are the spells that a pet or the owner knows, and that the rules do not simulate.
    """

    def __init__(self, inputs: Inputs, plan: PlanBuilder, notes: Notes, target_auras: AuraSlots) -> None:
        self._inputs = inputs
        self._plan = plan
        self._notes = notes
        self._target_auras = target_auras
        scenario = inputs.scenario
        self.left_out: dict[str, None] = {}
        self.first = folded(scenario.pet.name or "pet")
        self.teams = {self.first: self._new_team(scenario.pet, "pet", "")}
        self.moments: list[Moment] = []
        team = self.first
        for at_ms, key, event in self._occurrences():
            self.moments.append(Moment(at_ms=at_ms, key=key, event=event, team=team))
            if event.swap:
                team = folded(event.swap)
                if team not in self.teams:
                    self.teams[team] = self._from_stable(event.swap, key)
        for name, pet in scenario.stable.items():
            if folded(name) not in self.teams:
                inputs.catalog.family(pet.family, f"stable.{name}.family")  # A mistake is refused even there.
                notes.add(Kind.UNUSED, f"{name} stays in the stable, as no event swaps it in.")

    @property
    def loadouts(self) -> list[Loadout]:
        """Every pet, in the order in which they first come out."""
        return [loadout for team in self.teams.values() for loadout in team]

    def leader(self, team: str) -> Loadout:
        """A team's pet, or the first of its pack."""
        return self.teams[team][0]

    def _occurrences(self) -> list[tuple[int, str, Event]]:
        longest_ms = self._inputs.longest_ms
        found = []
        for number, event in enumerate(self._inputs.scenario.events):
            key = f"events.{number}"
            first_ms = to_ms(event.at_s)
            if first_ms > longest_ms:
                self._notes.add(Kind.UNUSED, f"{key} comes at {event.at_s:g} s, after the fight has ended.")
            every_ms = to_ms(event.every_s) if event.every_s else v.NEVER_MS
            found += [(at_ms, key, event) for at_ms in times_ms(first_ms, every_ms, longest_ms)]
            if len(found) > v.MAX_SCHEDULE:
                raise ScenarioError(key, f"brings the events to over {v.MAX_SCHEDULE:,}; raise every_s.")
        return sorted(found, key=lambda occurrence: occurrence[0])

    def _new_team(self, pet: Pet, key: str, prefix: str) -> list[Loadout]:
        def member(copy: int) -> Loadout:
            return new_loadout(
                self._inputs,
                self._plan,
                self._notes,
                pet,
                self._target_auras,
                key=key,
                prefix=prefix,
                copy=copy,
                left_out=self.left_out,
            )

        leader = member(0)
        return [leader, *map(member, range(1, leader.summoning.pack_size))]

    def _from_stable(self, written: str, key: str) -> list[Loadout]:
        scenario = self._inputs.scenario
        name = next((name for name in scenario.stable if folded(name) == folded(written)), None)
        if name is None:
            cure = suggestion(written, [*scenario.stable, scenario.pet.name or "pet"])
            raise ScenarioError(f"{key}.swap", f"there is no {shown(written)} in [stable]; {cure}")
        team = self._new_team(scenario.stable[name], f"stable.{name}", f"{snake(name)}.")
        text = "Not modelled: the owner's cooldowns carrying over from one pet to the next."
        self._notes.add(Kind.NOT_MODELLED, text)
        return team


def times_ms(first_ms: int, every_ms: int, longest_ms: int) -> list[int]:
    """An event's first time, even if that is after the fight, and its repeats within the fight.

    It stops once the schedule is over full. Unlike `range`, it lets cells with different times share a pass.
    """
    times = [first_ms]
    while times[-1] + every_ms <= longest_ms and len(times) <= v.MAX_SCHEDULE:
        times.append(times[-1] + every_ms)
    return times

"""Whether a pet is there to attack: the states that keep it away, and its way to the target."""

from ...kernels import vocabulary as v
from ..game.aura_set import AuraSet
from ..game.pet_rows import Family
from ..game.stat_chain import ONE, ZERO, Stat, all_of, lacks
from ..inputs.notes import Kind, Notes
from ..timeline.builder import Phase, PlanBuilder
from .aura_slots import AuraSlots, KernelAura
from .conditions import States

CHARGE_NEAREST_YD = 8
CHARGE_FARTHEST_YD = 25
TRAVEL_STATES = ("travelling", "in_charge_range")


class StateAuras:
    """A pet's states that are no spell: dead, dismissed, stabled, idle, travelling and in_charge_range.

    Each is an aura in the kernel, which is declared only if the scenario can bring it about.
    """

    def __init__(self, plan: PlanBuilder, auras: AuraSlots, is_mortal: bool) -> None:
        self._plan = plan
        self._auras = auras
        self._declared: dict[str, KernelAura] = {}
        self._low_health: Stat | None = None
        self.is_mortal = is_mortal
        if is_mortal:
            self.declare("dead")

    def declare(self, name: str, is_shown: bool = True) -> None:
        """Adds a state to the plan, unless it is there. This is part of a pet's loadout, so it precedes `Presence`."""
        if name not in self._declared:
            self._declared[name] = self._auras.new_aura(name, is_shown=is_shown)

    def is_declared(self, name: str) -> bool:
        return name in self._declared

    def is_in(self, name: str) -> Stat:
        """1 while the pet is in a state."""
        return self._declared[name].stacks if name in self._declared else ZERO

    def entering(self, name: str) -> v.Proc:
        return self._plan.proc(v.APPLY_AURA, self._declared[name].row)

    def ending(self, name: str) -> v.Proc:
        return self._plan.proc(v.REMOVE_AURA, self._declared[name].row)

    def ensure_low_health(self) -> Stat:
        """1 while the pet's health is low. A proc sets it, as effects that wait for it may change maximum health."""
        if self._low_health is None:
            self._low_health = self._plan.variable(0, "Low health") if self.is_mortal else ZERO
        return self._low_health

    def for_conditions(self) -> States:
        """The states that a condition can name."""
        return {
            "dead": lambda: self.is_in("dead"),
            "travelling": lambda: self.is_in("travelling"),
            "in_charge_range": lambda: self.is_in("in_charge_range"),
            "low_health": self.ensure_low_health,
        }


class Presence:
    """How far a pet is in the fight. Each stat is above 0 while it holds, and implies those before it.

    Attributes
    ----------
    summoned : Stat
        It is neither dismissed nor in the stable.
    present : Stat
        It is alive, too.
    engaged : Stat
        Its target can be attacked.
    in_range : Stat
        It has arrived, and is neither idle nor channelling.
    """

    def __init__(
        self,
        plan: PlanBuilder,
        states: StateAuras,
        auras: AuraSlots,
        effects: AuraSet,
        target_reachable: Stat,
        has_hunter: bool,
    ) -> None:
        self._plan = plan
        self._states = states
        self._auras = auras
        self._has_hunter = has_hunter
        self.summoned = all_of(lacks(states.is_in("dismissed")), lacks(states.is_in("stabled")))
        self.present = all_of(self.summoned, lacks(states.is_in("dead")))
        self.engaged = all_of(self.present, target_reachable)
        channelling = Stat(0).plus_each(effects.use("channelling") if states.is_mortal else ())
        held_by = (states.is_in("travelling"), states.is_in("idle"), channelling)
        self.in_range = all_of(self.engaged, *map(lacks, held_by))

    def leaving(self, state: str) -> list[v.Proc]:
        """The procs by which a pet dies or goes. It loses its timed auras; its DoTs are the target's, and stay."""
        procs = [self._states.entering(state)]
        for name, aura in self._auras.timed.items():
            is_hunters_too = self._has_hunter and aura.spell.reaches_owner
            if name not in self._auras.listed and not (is_hunters_too or aura.spell.dot_stacks):
                procs.append(self._plan.proc(v.REMOVE_AURA, aura.row))
        return procs


class Travel:
    """A pet's runs to its target."""

    def __init__(self, plan: PlanBuilder, notes: Notes, family: Family, states: StateAuras, effects: AuraSet) -> None:
        self._plan = plan
        self._notes = notes
        self._speed_yd_per_s = family.speed_yd_per_s
        self._states = states
        self._effects = effects
        self._routes: dict[float, list[v.Proc]] = {}  # By distance.

    def arriving(self) -> list[v.Proc]:
        """The procs that end a run."""
        return [self._states.ending(name) for name in TRAVEL_STATES if self._states.is_declared(name)]

    def setting_out(self, distance_yd: float) -> list[v.Proc]:
        """The procs that start a run. The timers for a distance are added to the plan once."""
        if not distance_yd:
            return []
        if distance_yd not in self._routes:
            self._routes[distance_yd] = self._add_route(distance_yd)
        return self._routes[distance_yd]

    def _add_route(self, distance_yd: float) -> list[v.Proc]:
        """A route has two legs, so that Charge can be used on the second. A change of speed rescales the one begun."""
        speed = self._speed_yd_per_s
        text = f"Assumption: the pet runs {speed:g} yd a second, and attacks only once it has arrived."
        self._notes.add(Kind.ASSUMPTION, text)
        extra_speed = Stat(1).scaled_by(self._effects.use("move_speed_pct")).at_least(0.01).plus(ONE, -1)

        def starting_leg(length_yd: float, at_its_end: list[v.Proc]) -> v.Proc:
            time_ms = Stat(1000 * length_yd / speed).then(v.HASTEN, extra_speed)
            ending = self._plan.carrier(at_its_end)
            timer = self._plan.timer(Phase.WORLD, ending, time_ms, self._states.is_in("travelling"))
            return self._plan.proc(v.START_TIMER, timer)

        procs = [starting_leg(min(distance_yd, CHARGE_FARTHEST_YD), self.arriving())]
        if distance_yd >= CHARGE_NEAREST_YD:
            procs.append(self._states.entering("in_charge_range"))
        if distance_yd > CHARGE_FARTHEST_YD:
            procs = [starting_leg(distance_yd - CHARGE_FARTHEST_YD, procs)]
        return [self._states.entering("travelling"), *procs]

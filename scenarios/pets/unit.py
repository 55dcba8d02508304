"""One pet in the fight, with its hunter if that is simulated: the order in which its parts join the plan."""

from dataclasses import dataclass

from ...kernels import vocabulary as v
from ..game.pet_rows import Family
from ..game.pet_stats import PetStats
from ..game.schema import Pet
from ..game.spellbook import Spellbook
from ..inputs.notes import Notes
from ..timeline.builder import PlanBuilder
from .allies import add_owner_shots
from .attacks import Attack
from .enemies import add_incoming
from .hunter_abilities import HunterAbilities
from .hunter_loadout import HunterLoadout
from .hunter_state import HunterState
from .inputs import Inputs
from .loadout import Loadout
from .pet_abilities import PetAbilities
from .pet_state import PetState, new_pet_state
from .procs import Procs
from .target import Target


@dataclass(frozen=True, eq=False)
class Unit:
    """A pet whose abilities are all in the plan."""

    state: PetState
    procs: Procs
    attacks: dict[str, Attack]  # The pet's own, by name.
    hunter_attacks: dict[str, Attack]
    starting: list[v.Proc]  # What sets its script going.

    @property
    def loadout(self) -> Loadout:
        return self.state.loadout

    @property
    def pet(self) -> Pet:
        """Its section of the scenario."""
        return self.loadout.pet

    @property
    def family(self) -> Family:
        return self.loadout.family

    @property
    def spellbook(self) -> Spellbook:
        return self.loadout.spellbook

    @property
    def stats(self) -> PetStats:
        return self.state.stats

    @property
    def all_attacks(self) -> dict[str, Attack]:
        """The pet's attacks and its hunter's."""
        return self.attacks | self.hunter_attacks

    @property
    def uses_spell_power(self) -> bool:
        """Whether spell power adds to any of the pet's attacks."""
        spells = (attack.spell for attack in self.attacks.values())
        return any(
            (spell.sp_coefficient or (spell.ticks and spell.tick_sp_coefficient))
            and self.state.spell_stats.gains_from_spell_power(spell)
            for spell in spells
        )


def add_unit(
    inputs: Inputs, plan: PlanBuilder, notes: Notes, loadout: Loadout, hunter: HunterLoadout | None, target: Target
) -> Unit:
    """Adds a pet to the plan, with its hunter's shots and its enemies' blows. Its loadout must be complete."""
    # First all that a proc can act on,
    pet = new_pet_state(inputs, plan, notes, loadout, target)
    hunter_state = HunterState(inputs, plan, hunter, pet) if hunter else None
    if loadout.happiness:
        loadout.happiness.add_decay(pet.presence.present, target.states.in_combat)
    abilities = PetAbilities(inputs, plan, notes, pet)
    strike_timers = abilities.add_strikes()
    if hunter_state:
        strike_timers |= hunter_state.strike_timers
    procs = Procs(inputs, plan, pet, hunter_state, strike_timers)

    # and then all that carries procs.
    swing_timer = abilities.add_swings(procs)
    abilities.add_autocast(procs, swing_timer)
    abilities.add_commands(procs)
    add_incoming(inputs, plan, notes, pet, procs)
    hunter_attacks: dict[str, Attack] = {}
    if hunter_state:
        hunter_abilities = HunterAbilities(inputs, plan, notes, hunter_state, pet, procs)
        hunter_abilities.add_all()
        hunter_attacks = hunter_abilities.attacks
    else:
        add_owner_shots(inputs, plan, notes, pet, procs)
    return Unit(
        state=pet,
        procs=procs,
        attacks=abilities.attacks,
        hunter_attacks=hunter_attacks,
        starting=abilities.script.starting,
    )

"""Classes, and the stats and priority list of each spec."""

from typing import Annotated, Any, Literal

from pydantic import Field, model_validator

from ...inputs.fields import Amount, Flag, Level, Number, Percent, Period, Several, Table, Text, Word
from .words import Key, Keys, Readiness, Resource, Role, WeaponKind

MOST_ENTRIES = 40


class Weapon(Table):
    """A weapon's damage range and speed, and how it is held."""

    min: Amount
    max: Amount
    speed_s: Annotated[Period, Field(ge=0.1, le=60)]
    grip: Word[Literal["one_hand", "two_hand", "dagger", "ranged", "paw"]] = "one_hand"
    kind: Word[WeaponKind] | None = None


class Sheet(Table):
    """Totals at the pull, with buffs and talents. Ratings are those of level 80, at any level."""

    strength: Amount = 0
    agility: Amount = 0
    stamina: Amount = 0
    intellect: Amount = 0
    spirit: Amount = 0
    attack_power: Amount = 0
    ranged_attack_power: Amount = 0
    spell_power: Amount = 0
    healing_power: Amount = 0  # On top of spell power.
    mana_per_5s: Amount = 0
    melee_hit_rating: Amount = 0
    melee_crit_rating: Amount = 0
    melee_haste_rating: Amount = 0
    spell_hit_rating: Amount = 0
    spell_crit_rating: Amount = 0
    spell_haste_rating: Amount = 0
    armor_penetration_rating: Amount = 0
    expertise_rating: Amount = 0
    armor: Amount = 0
    block_value: Amount = 0
    max_health: Annotated[Amount, Field(ge=1)] = 20_000
    max_mana: Amount = 20_000
    dodge_pct: Percent | None = None  # These three default by role.
    parry_pct: Percent | None = None
    block_pct: Percent | None = None
    main_hand: Weapon | None = None
    off_hand: Weapon | None = None
    ranged: Weapon | None = None
    ammo_dps: Amount = 0
    shield: Flag = False


class Entry(Table):
    """A place in a priority list."""

    ability: Key
    when: Text = ""
    bank: Flag = False  # Later entries leave enough resource for it.
    before_heals: Flag = False
    fallback_for: Key | None = None

    @model_validator(mode="before")
    @classmethod
    def _bare(cls, entry: Any) -> Any:
        return {"ability": entry} if isinstance(entry, str | int) else entry


Priority = Annotated[Several[Entry], Field(max_length=MOST_ENTRIES)]


class Reference(Table):
    """The output of a spec in another simulator, to compare with."""

    dps: Amount | None = None
    hps: Amount | None = None
    tps: Amount | None = None
    gear: Text = ""


class Profile(Table):
    """A spec: its role, its talent trees, its priority list and its stats."""

    role: Role = "dps"
    fights: Word[Literal["melee", "ranged", "caster"]] | None = None  # By default, as its weapons suggest.
    resource: Word[Resource] | None = None
    readiness: Word[Readiness] = "needs_testing"
    trees: Keys = ()  # Its own, then the second.
    premade: Text = ""
    priority: Priority | None = None
    spare: Keys = ()  # Fillers that the list is known to hide.
    stats_talents: Text = ""  # The build that its stats already count.
    stats: Sheet = Sheet()
    reference: Reference = Reference()
    source: Text = ""


class Guardian(Table):
    """A summon that a scenario describes in its class's own words."""

    attack_power_pct: Amount = 0
    spell_power_pct: Amount = 0
    main_hand: Weapon | None = None
    abilities: Keys = ()


class ClassRow(Table):
    """What holds for every spec of a class."""

    resource: Word[Resource] = "mana"
    base_mana: Amount = 4000
    first_level: Level = 1
    ap_per_strength: Amount = 0
    ap_per_agility: Amount = 0
    ranged_haste_pct: Amount = 0
    threat_pct: Annotated[Number, Field(ge=-100)] = 0
    guardians: dict[Key, Guardian] = {}

"""Classes, and the stats and priority list of each spec."""

from typing import Annotated, Any, Literal

from pydantic import Field, model_validator

from ...inputs.fields import Amount, Flag, Level, Number, Percent, Period, Several, Table, Text, Word
from .words import Key, Keys, Readiness, Resource, Role, WeaponKind

MOST_ENTRIES = 40


class Weapon(Table):
    """A weapon's damage range and speed, and how it is held."""

    min: Amount
    """Its lowest damage."""
    max: Amount
    """Its highest damage."""
    speed_s: Annotated[Period, Field(ge=0.1, le=60)]
    """Its speed."""
    grip: Word[Literal["one_hand", "two_hand", "dagger", "ranged", "paw"]] = "one_hand"
    """How it is held, which sets its normalized speed. `paw` is a druid's form, which cannot parry."""
    kind: Word[WeaponKind] | None = None
    """Its type, for weapon specialization talents."""


class Sheet(Table):
    """Totals at the pull, with buffs and talents. Ratings are those of level 80, at any level."""

    strength: Amount = 0
    """Strength."""
    agility: Amount = 0
    """Agility."""
    stamina: Amount = 0
    """Stamina."""
    intellect: Amount = 0
    """Intellect."""
    spirit: Amount = 0
    """Spirit."""
    attack_power: Amount = 0
    """Melee attack power."""
    ranged_attack_power: Amount = 0
    """Ranged attack power."""
    spell_power: Amount = 0
    """Spell power."""
    healing_power: Amount = 0
    """Extra power for heals and shields, on top of spell power."""
    mana_per_5s: Amount = 0
    """Mana regained every 5 s, besides that from spirit."""
    melee_hit_rating: Amount = 0
    """Hit rating for melee attacks and shots."""
    melee_crit_rating: Amount = 0
    """All melee and ranged crit chance, as a rating, with what agility and talents give."""
    melee_haste_rating: Amount = 0
    """Haste rating for swings and shots."""
    spell_hit_rating: Amount = 0
    """Hit rating for spells."""
    spell_crit_rating: Amount = 0
    """All spell crit chance, as a rating, with what intellect and talents give."""
    spell_haste_rating: Amount = 0
    """Haste rating for spells."""
    armor_penetration_rating: Amount = 0
    """Armor penetration rating."""
    expertise_rating: Amount = 0
    """Expertise rating."""
    armor: Amount = 0
    """Armor."""
    block_value: Amount = 0
    """Block value."""
    max_health: Annotated[Amount, Field(ge=1)] = 20_000
    """Maximum health."""
    max_mana: Amount = 20_000
    """Maximum mana."""
    dodge_pct: Percent | None = None
    """The chance to dodge. By default it is `rules.tank_dodge_pct` for a tank, or else `rules.player_dodge_pct`."""
    parry_pct: Percent | None = None
    """The chance to parry. By default it is `rules.tank_parry_pct` for a tank with a weapon, or else 0."""
    block_pct: Percent | None = None
    """The chance to block. By default it is `rules.tank_block_pct` for a tank with a shield, or else 0."""
    main_hand: Weapon | None = None
    """The main-hand weapon."""
    off_hand: Weapon | None = None
    """The off-hand weapon."""
    ranged: Weapon | None = None
    """The ranged weapon."""
    ammo_dps: Amount = 0
    """The DPS that the ammunition adds."""
    shield: Flag = False
    """Whether the character holds a shield."""


class Entry(Table):
    """A place in a priority list."""

    ability: Key
    """The ability to use. An entry that is only a name means this key."""
    when: Text = ""
    """It is used only while this condition holds."""
    bank: Flag = False
    """When its cooldown is nearly over, the entries below leave enough resource for it."""
    before_heals: Flag = False
    """For a heal or a shield: it goes ahead of the other heals on any hurt ally."""
    fallback_for: Key | None = None
    """It is used only until this better ability is learned."""

    @model_validator(mode="before")
    @classmethod
    def _bare(cls, entry: Any) -> Any:
        return {"ability": entry} if isinstance(entry, str | int) else entry


Priority = Annotated[Several[Entry], Field(max_length=MOST_ENTRIES)]


class Reference(Table):
    """The output of a spec in another simulator, to compare with."""

    dps: Amount | None = None
    """The spec's DPS in wowsims."""
    hps: Amount | None = None
    """The spec's HPS in wowsims."""
    tps: Amount | None = None
    """The spec's threat per second in wowsims."""
    gear: Text = ""
    """The tier of gear behind those figures, such as `p1`."""


class Profile(Table):
    """A spec: its role, its talent trees, its priority list and its stats."""

    role: Role = "dps"
    """Its role in a party."""
    fights: Word[Literal["melee", "ranged", "caster"]] | None = None
    """Whether it fights in melee, shoots or casts. By default that follows from its weapons."""
    resource: Word[Resource] | None = None
    """Its resource, if not that of its class."""
    readiness: Word[Readiness] = "needs_testing"
    """Decides whether `--matrix ready` and `--matrix beta` include it."""
    trees: Keys = ()
    """The talent trees that `talents = "plan"` fills: its own, and then the second."""
    premade: Text = ""
    """The talent calculator's digits for `talents = "premade"`."""
    priority: Priority | None = None
    """Its priority list. Without one, its abilities are ordered by their `use`."""
    spare: Keys = ()
    """Fillers that the list is known never to reach. The gate does not fail on these."""
    stats_talents: Text = ""
    """The digits of the talent build that `stats` already includes."""
    stats: Sheet = Sheet()
    """Its stats at level 80."""
    reference: Reference = Reference()
    """Its figures in wowsims, which reports show beside ours."""
    source: Text = ""
    """Where its numbers come from."""


class Guardian(Table):
    """A summon that a scenario describes in its class's own words."""

    attack_power_pct: Amount = 0
    """The percentage of its owner's attack power that it has."""
    spell_power_pct: Amount = 0
    """The percentage of its owner's spell power that it has."""
    main_hand: Weapon | None = None
    """Its weapon. Without one it does not swing."""
    abilities: Keys = ()
    """The abilities of its owner's class that it uses, in order."""


class ClassRow(Table):
    """What holds for every spec of a class."""

    resource: Word[Resource] = "mana"
    """The class's resource."""
    base_mana: Amount = 4000
    """Its base mana at level 80, of which `cost_pct_base` is a percentage."""
    first_level: Level = 1
    """The level at which the class starts."""
    ap_per_strength: Amount = 0
    """The attack power that each point of strength gives."""
    ap_per_agility: Amount = 0
    """The melee and ranged attack power that each point of agility gives."""
    ranged_haste_pct: Amount = 0
    """The ranged haste that the class always has, such as a hunter's 15%."""
    threat_pct: Annotated[Number, Field(ge=-100)] = 0
    """Changes all the threat that the class causes by this percentage."""
    guardians: dict[Key, Guardian] = {}
    """Simple summons of its own, by name, which a `summon` effect can call."""

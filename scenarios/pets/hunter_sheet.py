"""A hunter's character sheet: from the flat amounts on its gear to its final stats."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from ..game import talents
from ..game.catalog import Catalog
from ..game.schema import Owner
from ..inputs.errors import ScenarioError
from ..inputs.names import folded
from .schema import Scenario

GEAR_STATS = (
    *("attack_power", "agility", "intellect", "stamina"),
    *("hit_rating", "crit_rating", "haste_rating", "armor_penetration_rating"),
)
_LEVEL = 80  # Ratings are worth more below it.
_RAID_WIDE = ("stats_pct", "attack_power_pct")  # The groups of buffs that multiply a hunter's stats at the pull.


class Scaling(NamedTuple):
    """What talents and buffs make of a hunter's flat stats."""

    agility: float
    stamina: float
    intellect: float
    attack_power: float
    power_per_intellect: float
    power_per_stamina: float


def scaling_of(catalog: Catalog, build: talents.Build, buffs: Iterable[str]) -> Scaling:
    """The scaling of a hunter with these talents, whose pet has these buffs. A name that is no row is skipped."""
    per_rank = catalog.game.table("hunter_sheet")["talents"]
    names = catalog.spells.names
    worn = [names[folded(name)] for name in buffs if folded(name) in names]
    rows = [catalog.spell(name, catalog.ranks(name)) for name in worn]
    learned = [
        catalog.spell(name, min(rank, catalog.ranks(name)))
        for name, rank in build.items()
        if rank and name in catalog.spells.rows
    ]

    def best_buff(effect: str) -> float:
        amounts = [row.number(effect) for row in (*rows, *learned) if row.group in _RAID_WIDE]
        return 1 + max(amounts, default=0) / 100

    def from_talents(key: str) -> float:
        return sum(amounts.get(key, 0) * build.get(name, 0) for name, amounts in per_rank.items()) / 100

    agility = best_buff("agility_pct")
    for row in learned:
        agility *= 1 + row.number("owner_agility_pct") / 100
    return Scaling(
        agility=agility,
        stamina=best_buff("stamina_pct") * (1 + from_talents("stamina_pct")),
        intellect=best_buff("intellect_pct") * (1 + from_talents("intellect_pct")),
        attack_power=best_buff("owner_attack_power_pct"),
        power_per_intellect=from_talents("intellect_share_pct"),
        power_per_stamina=sum(row.number("owner_stamina_share_pct") for row in learned) / 100,
    )


def brought_by(flat: Mapping[str, float], scaling: Scaling, catalog: Catalog) -> dict[str, float]:
    """What flat amounts of `GEAR_STATS` add to each of the keys of `[owner]`."""
    rules = catalog.rules
    agility = flat["agility"] * scaling.agility
    stamina = flat["stamina"] * scaling.stamina
    intellect = flat["intellect"] * scaling.intellect
    from_stats = agility + intellect * scaling.power_per_intellect + stamina * scaling.power_per_stamina
    return {
        "ranged_attack_power": (flat["attack_power"] + from_stats) * scaling.attack_power,
        "agility": agility,
        "stamina": stamina,
        "mana": intellect * rules.mana_per_intellect,
        "hit_pct": flat["hit_rating"] / rules.melee_hit_rating_per_pct,
        "crit_pct": flat["crit_rating"] / rules.crit_rating_per_pct + agility / rules.agility_per_crit_pct,
        "haste_pct": flat["haste_rating"] / rules.haste_rating_per_pct,
        "armor_penetration_pct": flat["armor_penetration_rating"] / rules.armor_penetration_rating_per_pct,
        "spell_hit_pct": flat["hit_rating"] / rules.spell_hit_rating_per_pct,
        "spell_crit_pct": flat["crit_rating"] / rules.crit_rating_per_pct + intellect / rules.intellect_per_crit_pct,
    }


def with_extra_stats(scenario: Scenario, catalog: Catalog) -> Scenario:
    """The scenario with `owner.extra_agility` and its like worked into the owner's totals."""
    owner = scenario.owner
    extra = {stat: getattr(owner, f"extra_{stat}") for stat in GEAR_STATS}
    given = [f"owner.extra_{stat}" for stat, amount in extra.items() if amount]
    if not given:
        return scenario
    is_hunter = catalog.family(scenario.pet.family, "pet.family").owner_class == "hunter"
    if not is_hunter or (owner.level or scenario.pet.level) != _LEVEL:
        raise ScenarioError(given[0], f"is known only for a level {_LEVEL} hunter; change the owner's totals instead.")
    tree = talents.class_talents(catalog.game, "hunter")
    build = talents.read_build(catalog.game, owner.talents, "hunter", tree, "owner.talents")
    gains = brought_by(extra, scaling_of(catalog, build, scenario.pet.buffs), catalog)
    totals = {key: _total(owner, key, catalog) + gain for key, gain in gains.items() if gain}
    for key, total in totals.items():
        if total < 0 and not key.startswith("spell_"):
            raise ScenarioError(given[0], f"takes owner.{key} below 0; raise one of them.")
    return scenario.model_copy(update={"owner": owner.model_copy(update=totals)})


def _total(owner: Owner, key: str, catalog: Catalog) -> float:
    """One of the owner's totals before its extra stats. Mana that is not given is its base mana."""
    if key == "mana":
        return owner.mana or owner.base_mana or catalog.game.table("hunter")["base_mana"]
    total: float = getattr(owner, key)
    return total

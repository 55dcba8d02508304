"""The skirmish kernel's vocabulary, on small made-up fights, and one pet through both kernels."""

from dataclasses import replace

import pytest
from helpers import assert_share, load

import petbalance
from petbalance.kernels import vocabulary as v
from petbalance.kernels.skirmish import vocabulary as s
from petbalance.kernels.skirmish.batches import make_plan, run_batch
from petbalance.scenarios.skirmish import registry
from petbalance.scenarios.skirmish.conditions import parse_measure
from petbalance.scenarios.skirmish.packing import pack
from petbalance.scenarios.skirmish.specs import (
    FOREVER_S,
    ONCE,
    Ability,
    Aura,
    Boost,
    Cost,
    Effect,
    Line,
    Pool,
    Skirmish,
    Swing,
    Table,
    Unit,
)

DUMMY = Unit("dummy", 1, {"max_health": 1000}, flags=["undying"], x=1)
HIT = Ability([Effect(s.DAMAGE, low=10, done="damage")])


def fighter(abilities, name="me", team=0, stats=None, **fields):
    return Unit(name, team, {"max_health": 1000} | (stats or {}), abilities, **fields)


class Fight:
    def __init__(self, units, auras=None, seconds=10, count=1, streams=None, **rules):
        rules = s.Rules(steps_per_s=1000, limit_ms=round(1000 * seconds))._replace(**rules)
        self.packed = packed = pack(Skirmish(units, auras or {}, rules))
        for name, stream in (streams or {}).items():
            at = packed.abilities.index(name)
            packed.tables["abilities"][at] = packed.tables["abilities"][at]._replace(stream=stream)
        self.count, self.batch = count, run_batch(make_plan(*packed[:3]), 1, 0, count, 10_000 * (count == 1))

    def tally(self, ability, column):
        return self.batch.tallies[self.packed.abilities.index(ability), s.TALLIES.index(column)] / self.count

    def result(self, unit, column):
        return self.batch.units[0, self.packed.units.index(unit), s.UNIT_RESULTS.index(column)]

    def times_ms(self, ability, kind=s.LOG_DAMAGE):
        log = self.batch.log
        return log[(log[:, 1] == kind) & (log[:, 4] == self.packed.abilities.index(ability)), 0].tolist()


def test_flags_have_the_bits_that_the_kernel_reads():
    assert all(1 << bit == getattr(s, name.upper()) for name, bit in registry.Flags().items())


def test_a_pet_on_a_dummy_deals_the_same_through_both_kernels():
    """The timeline kernel's own rows, at the pull, are restated as a skirmish that draws the same rolls."""
    scenario = {
        "fight": {"length_s": 59},
        "pet": {"family": "cat", "position": "front", "attack_power": 2000, "crit_pct": 20},
        "cooldowns": {"kill_command": "never"},
    }
    overrides = {"pet.autocast.prowl": False, "pet.autocast.rake": False}
    timeline = petbalance.simulate(scenario, timelines=300, overrides=overrides)
    tables = load(scenario, overrides).packed.tables

    def value(index):
        stat = tables["stats"][index]
        assert stat.first_term == stat.end_term
        return stat.base

    swing, claw = (row for row in tables["abilities"] if row.has_hit)
    abilities, stats, dummy_stats = {}, {}, dict(DUMMY.stats)
    for name, row in (("melee", swing), ("claw", claw)):
        hit, chances = row.hit, {key: f"{name}_{key}" for key in ("miss", "dodge", "parry", "block", "glance", "crit")}
        dummy_stats |= {stat: value(getattr(row.table, key)) for key, stat in chances.items()}
        dummy_stats |= {"armor": value(hit.armor), f"{name}_taken": value(hit.taken)}
        stats |= {f"{name}_bonus": value(hit.bonus), name: value(hit.factor), f"{name}_crit": value(row.table.crit)}
        low, high, bonus = value(hit.low), value(hit.high), {f"{name}_bonus": 1}
        damage = Effect(
            s.DAMAGE, low=low, high=high, coefficients=bonus, done=name, taken=f"{name}_taken", armor="armor"
        )
        numbers = ("kind", "crit_factor", "glance_factor", "block_value", "block_rolls_apart")
        table = Table(**{key: getattr(row.table, key) for key in numbers}, **chances)
        abilities[name] = Ability([damage], table=table, armor_constant=row.armor_constant)
    pool, gcd_s = tables["pools"][0], value(claw.usage.gcd) / 1000
    abilities["claw"] = replace(abilities["claw"], gcd_s=gcd_s, costs=[Cost("focus", value(claw.usage.cost))])
    regenerate = Effect(
        s.APPLY_AURA, "focused", duration_s=FOREVER_S, ability="focus", interval_s=pool.interval_ms / 1000
    )
    abilities |= {
        "start": Ability([regenerate], False),
        "focus": Ability([Effect(s.GAIN, "focus", low=pool.gain)], False),
    }
    swings = [Swing("melee", value(tables["timers"][0].interval) / 1000)]
    pools = {"focus": Pool(pool.cap)}
    cat = fighter(abilities, stats=stats, priority=[Line("claw")], swings=swings, pools=pools, opening="start")
    units, streams = [cat, replace(DUMMY, stats=dummy_stats)], {"melee": swing.stream, "claw": claw.stream}
    fight = Fight(units, {"focused": Aura()}, 59, 300, streams, whole_numbers=True)

    assert fight.batch.damage.sum(axis=1) / 59 == pytest.approx(timeline.timelines["pet_dps"].to_numpy(), rel=1e-4)
    for name in ("melee", "claw"):
        for column in ("casts", "hits", "crits", "misses", "dodges", "parries", "glances", "blocks"):
            assert fight.tally(name, column) == pytest.approx(timeline.abilities.loc[name, column])
    assert all(fight.tally("melee", column) > 0 for column in ("crits", "misses", "dodges", "glances", "blocks"))


def test_haste_rescales_a_swing_in_progress():
    hurry = Ability([Effect(s.APPLY_AURA, "haste", duration_s=100)], False, cooldown_s=100)
    line = Line("hurry", "self", ["self_time_s >= 1"])
    me = fighter({"hit": HIT, "hurry": hurry}, swings=[Swing("hit", 2, "swing_time")], priority=[line])
    fight = Fight([me, DUMMY], {"haste": Aura(scales={"swing_time": -0.5})}, 3)
    assert fight.times_ms("hit") == [0, 1500, 2500]


def test_stacks_multiply_ticks_and_a_renewal_keeps_their_rhythm():
    poison = Ability([Effect(s.APPLY_AURA, "dose", low=10, duration_s=6, ability="tick", interval_s=3)], gcd_s=2)
    tick = Ability([Effect(s.DAMAGE, of_carried=1)], part_of="poison", is_tick=True)
    fight = Fight(
        [fighter({"poison": poison, "tick": tick}, priority=[Line("poison")]), DUMMY], {"dose": Aura(max_stacks=3)}
    )
    assert fight.times_ms("tick") == [3001, 6001, 9001]
    assert (fight.tally("poison", "ticks"), fight.tally("poison", "tick_damage")) == (3, 20 + 30 + 30)


def test_a_proc_keeps_its_chance_and_its_cooldown_and_carries_the_hit():
    def fight(cooldown_s, chance, count):
        echo = Ability([Effect(s.DAMAGE, of_carried=0.5)], cooldown_s=cooldown_s)
        hit = Ability([*HIT.effects, Effect(s.TRIGGER, ability="echo", chance=chance, of_dealt=1)])
        me = fighter({"hit": hit, "echo": echo}, swings=[Swing("hit", 1)])
        return Fight([me, DUMMY], seconds=9.5, count=count)

    assert_share(fight(0, 0.3, 2000).tally("echo", "casts"), 10, 0.3, 2000)
    sure = fight(3.5, 1, 1)
    assert (sure.times_ms("echo"), sure.tally("echo", "damage")) == ([1, 4001, 8001], 15)


def test_a_finisher_spends_the_points_that_builders_gave():
    build = Ability([Effect(s.GAIN, "combo", s.SELF, low=1)], gcd_s=1)
    per_point = Boost(v.ADD, 100, parse_measure("self_resource(combo)"))
    effects = [Effect(s.DAMAGE, boosts=[per_point]), Effect(s.GAIN, "combo", s.SELF, ONCE, low=-5)]
    lines = [Line("finish", when=["self_resource(combo) >= 4"]), Line("build")]
    me = fighter({"build": build, "finish": Ability(effects, gcd_s=1)}, priority=lines, pools={"combo": Pool(5, 0, 0)})
    fight = Fight([me, DUMMY])
    assert (fight.times_ms("finish"), fight.tally("finish", "damage")) == ([4000, 9000], 800)


@pytest.mark.parametrize(("banks", "strikes"), [(True, [5000, 10000]), (False, [])])
def test_banking_keeps_a_filler_from_starving_a_line(banks, strikes):
    abilities = {
        name: replace(HIT, gcd_s=1, costs=[Cost("energy", cost)]) for name, cost in (("big", 50), ("small", 10))
    }
    me = fighter(abilities, priority=[Line("big", banks=banks), Line("small")], pools={"energy": Pool(100, 10, 0)})
    assert Fight([me, DUMMY]).times_ms("big") == strikes


def test_an_area_reaches_only_so_many_of_the_near_and_awake():
    pack_of = [replace(DUMMY, name=f"add {x}", x=x) for x in (1, 2, 3, 30)]
    asleep = replace(DUMMY, name="asleep", flags=["dormant"])
    for most, hurt in ((2, [10, 10, 0, 0, 0]), (9, [10, 10, 10, 0, 0])):
        blast = replace(HIT, area=s.AROUND_SUBJECT, radius=8, most_targets=most, cooldown_s=99)
        me = fighter({"blast": blast}, priority=[Line("blast", when=["it_enemies_within(8) == 3"])])
        fight = Fight([me, *pack_of, asleep])
        assert [fight.result(unit.name, "damage_taken") for unit in (*pack_of, asleep)] == hurt


def test_a_boss_follows_threat_and_a_taunt_takes_it_back():
    boss = fighter({"hit": HIT}, "boss", 1, targeting=s.BY_THREAT, flags=["undying"])
    taunt = Line("taunt", when=["not it_attacks_me", "self_time_s >= 3"])
    tank = fighter({"taunt": Ability([Effect(s.TAUNT)], cooldown_s=99)}, "tank", priority=[taunt])
    mage = fighter({"bolt": HIT}, "mage", swings=[Swing("bolt", 2)], x=20, stops_at=30)
    log = Fight([tank, mage, boss], seconds=5).batch.log
    assert log[(log[:, 1] == s.LOG_TARGET) & (log[:, 2] == 2)][:, [0, 3]].tolist() == [
        [0, 0],
        [1, 1],
        [3000, 0],
        [4001, 1],
    ]


def test_a_reset_spares_its_own_cooldown_and_a_leap_opens_distance():
    abilities = {
        "leap": Ability([Effect(s.LEAP, low=10)], False, cooldown_s=99, gcd_s=1),
        "ready": Ability([Effect(s.RESET_COOLDOWN)], False, cooldown_s=99, gcd_s=1),
    }
    fight = Fight([fighter(abilities, priority=[Line("leap", "self"), Line("ready", "self")]), DUMMY])
    assert (fight.tally("leap", "casts"), fight.tally("ready", "casts"), fight.result("me", "x")) == (2, 1, -20)


def test_a_full_queue_is_counted_and_the_match_still_ends():
    breed = Ability([Effect(s.TRIGGER, ability="breed")] * 2, False)
    fight = Fight([fighter({"breed": breed}, opening="breed"), DUMMY], seconds=0.1)
    assert fight.batch.matches[0, 0] == s.DRAW
    assert fight.batch.matches[0, s.MATCH_RESULTS.index("dropped")] > 0


@pytest.mark.parametrize(
    ("line", "cure"),
    [
        (Line("hti"), "did you mean hit"),
        (Line("hit", "nobody"), "no unit called"),
        (Line("hit", when=["it_helth_pct < 5"]), "did you mean it_health_pct"),
        (Line("hit", when=["it_has"]), r"it_has\(NAME\)"),
        (Line("hit", when=["it_has(nothing)"]), "no aura called"),
        (Line("hit", when=["it_distance < near"]), "unknown name near"),
        (Line("hit", "enemies", prefer="best it_distance"), "lowest or highest"),
    ],
)
def test_a_bad_line_names_its_unit_and_the_cure(line, cure):
    with pytest.raises(petbalance.ScenarioError, match=f"^me: .*{cure}"):
        pack(Skirmish([fighter({"hit": HIT}, priority=[line]), DUMMY]))


def test_too_many_units_are_refused():
    with pytest.raises(petbalance.ScenarioError, match=f"more than {s.MAX_UNITS} units"):
        pack(Skirmish([replace(DUMMY, name=str(number)) for number in range(s.MAX_UNITS + 1)]))

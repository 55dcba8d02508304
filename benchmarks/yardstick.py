"""The speed baseline: a fixed 300 s Cat fight as a plain scalar Numba loop.

Its numbers only imitate the shape of a real fight (about 520 events, six auras, crit procs). They are not game
rules, it keeps one total and no tallies, and its 32-bit generator is too weak for real results.
"""

import numpy as np
from numba import float32, int32, njit, uint32

FIGHT_MS = 300_000
NEVER = 2**30
DAMAGE, HASTE, CRIT, DURATION, PERIOD, ON_CRIT = range(6)
AURAS = np.array(
    [
        [1.5, 1.0, 0, 10_000, 120_000, 0.0],
        [1.0, 1.3, 0, 40_000, 600_000, 0.0],
        [1.0, 1.3, 0, 8_000, 0, 1.0],
        [1.03, 1.0, 0, 10_000, 0, 0.5],
        [1.1, 1.0, 0, 20_000, 45_000, 0.0],
        [1.1, 1.0, 0, 20_000, 300_000, 0.0],
    ],
    np.float32,
)


@njit
def uniform(key, draw):
    x = uint32(uint32(key) ^ uint32(uint32(draw) * uint32(0x9E3779B9)))
    x = uint32(uint32(x ^ (x >> uint32(16))) * uint32(0x21F0AAAD))
    x = uint32(uint32(x ^ (x >> uint32(15))) * uint32(0x735A2D97))
    return float32(int32(uint32(x ^ (x >> uint32(15))) >> uint32(8))) * float32(2**-24)


@njit(nogil=True, error_model="numpy")
def scalar_fight(keys, auras, totals):
    expires = np.zeros(len(auras), np.int32)
    due = np.zeros(len(auras), np.int32)
    for timeline, key in enumerate(keys):
        expires[:] = 0
        due[:] = 0
        swing_at = cast_at = ticks_left = rake_at = stacks = command_at = draw = 0
        tick_at, focus, regen_at = NEVER, 100, 1000
        tick_damage = total = float32(0)
        while True:
            now = min(swing_at, cast_at, tick_at)
            if now >= FIGHT_MS:
                break
            bonus, haste, crit_chance = float32(1), float32(1), float32(0.25)
            for a in range(len(auras)):
                if auras[a, PERIOD] > 0 and now >= due[a]:
                    expires[a] = due[a] + int32(auras[a, DURATION])
                    due[a] += int32(auras[a, PERIOD])
                if expires[a] > now:
                    bonus *= auras[a, DAMAGE]
                    haste *= auras[a, HASTE]
                    crit_chance += auras[a, CRIT]
            if now >= command_at:
                stacks, command_at = 3, command_at + 60_000
            draw += 3
            roll, spread, crit = uniform(key, draw), uniform(key, draw + 1), False
            if now == swing_at:
                crit = float32(0.32) <= roll < crit_chance + float32(0.32)
                outcome = 0.0 if roll < float32(0.08) else 0.75 if roll < float32(0.32) else 2.0 if crit else 1.0
                total += (spread * float32(28) + float32(335)) * bonus * float32(0.6) * float32(outcome)
                swing_at = now + int32(float32(1540) / haste)
            elif now == tick_at:
                total += tick_damage
                ticks_left -= 1
                tick_at = now + 3000 if ticks_left > 0 else NEVER
            else:
                while regen_at <= now:
                    focus, regen_at = min(100, focus + 10), regen_at + 1000
                bonus *= float32(stacks) * float32(0.2) + float32(1)
                if now >= rake_at and focus >= 20:
                    focus, rake_at, base = focus - 20, now + 10_000, spread * float32(20) + float32(82)
                    if roll >= float32(0.08):
                        tick_damage, ticks_left, tick_at = bonus * float32(57), 3, now + 3000
                elif focus >= 25:
                    focus, base = focus - 25, spread * float32(50) + float32(258)
                else:
                    cast_at = regen_at
                    continue
                stacks = max(0, stacks - 1)
                crit = float32(0.08) <= roll < crit_chance + float32(0.08)
                outcome = 0.0 if roll < float32(0.08) else 2.0 if crit else 1.0
                total += base * bonus * float32(0.6) * float32(outcome)
                affordable_at = regen_at + 1000 if focus < 10 else regen_at if focus < 20 else 0
                cast_at = max(now + 1500, affordable_at)
            if crit:
                proc = uniform(key, draw + 2)
                for a in range(len(auras)):
                    if proc < auras[a, ON_CRIT]:
                        expires[a] = now + int32(auras[a, DURATION])
        totals[timeline] = total


def run(timelines: int) -> None:
    keys = (np.arange(timelines) * 2654435761 + 12345).astype(np.uint32).view(np.int32)
    scalar_fight(keys, AURAS, np.zeros(timelines, np.float32))

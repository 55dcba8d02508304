"""A plain simulator that the kernel must agree with.

It reads the same packed rows and takes the same rolls, but shares no code with the kernel. It runs one timeline
from an event queue in 64-bit arithmetic, works every stat out afresh when it is read, treats regeneration as an
event, and asks what can be cast at every instant instead of predicting it.
"""

import heapq
import itertools
import math
from collections import Counter, defaultdict

from petbalance.kernels import vocabulary as v

WORD = 0xFFFFFFFF
FOR_BLOCK, FOR_RESIST, FOR_TICK_DAMAGE = 0x243F6A88, 0x13198A2E, 0x299F31D0
FOR_GLANCE = 0x03707344


def philox(counter, key, rounds=7):
    c0, c1, c2, c3 = (word & WORD for word in counter)
    k0, k1 = key
    for _ in range(rounds):
        low, high = c0 * 0xD2511F53, c2 * 0xCD9E8D57
        c0, c1, c2, c3 = (high >> 32) ^ c1 ^ k0, high & WORD, (low >> 32) ^ c3 ^ k1, low & WORD
        k0, k1 = (k0 + 0x9E3779B9) & WORD, (k1 + 0xBB67AE85) & WORD
    return c0, c1, c2, c3


def further(spare, purpose):
    x = spare ^ purpose
    x = (x ^ (x >> 16)) * 0x7FEB352D & WORD
    x = (x ^ (x >> 15)) * 0x846CA68B & WORD
    return x ^ (x >> 16)


def unit(roll):
    return (roll >> 8) / v.CERTAIN


def floor(x):
    return math.floor(x * (1 + v.ROUNDING_GUARD))


class Reference:
    def __init__(self, packed, seed, timeline):
        self.settings, self.timeline, self.key = packed.settings, timeline, (seed & WORD, seed >> 32)
        for name, rows in packed.tables.items():
            setattr(self, name, rows)
        spread = self.settings.longest_ms - self.settings.shortest_ms + 1
        self.end = self.settings.shortest_ms + (self.rolls(0, 0, 0)[0] * spread >> 32)
        self.now, self.queue, self.order = 0, [], itertools.count()
        self.variables, self.known = {}, {}
        self.expires, self.shield, self.dots = {}, {}, {}
        self.due, self.interval, self.fired, self.waiting = {}, {}, {}, set()
        self.uses, self.ticks, self.starts, self.casts = Counter(), Counter(), Counter(), Counter()
        self.cooled = Counter()
        self.gcd_ends, self.last_cast = Counter(), {}
        self.resource = [pool.cap for pool in self.pools]
        self.next_gain = [pool.interval_ms for pool in self.pools]
        self.was_present = [self.stat(pool.present) > 0 for pool in self.pools]
        self.log, self.damage, self.uptime = [], defaultdict(float), Counter()
        self.wasted = self.starved = 0
        self.health, self.dot_stacks = self.settings.target_health, {}

    # The queue.

    def at(self, time, clock, action=None, *args):
        if time <= self.end:
            heapq.heappush(self.queue, (time, clock, next(self.order), action, args))

    def run(self):
        for index, timer in enumerate(self.timers):
            self.interval[index] = self.span(timer.interval)
            start = max(self.end * timer.start_ppm // 1_000_000 + timer.start_ms, 0)
            if timer.irregular:
                self.start_timer(index)
            elif start < v.NEVER_MS:
                self.set_timer(index, -(-start // timer.start_grid_ms) * timer.start_grid_ms)
        self.run_procs(self.procs[: self.settings.opening_procs])
        for clock, (kind, _) in enumerate(self.clocks):
            if kind == v.SCHEDULE:
                for time, proc in self.schedule:
                    self.at(time, clock, self.run_procs, [self.procs[proc]])
        for time in {0, self.end, *(row.usage.first_ms for row in self.abilities)}:
            self.at(time, 0)
        while self.queue and self.queue[0][0] <= self.end:
            self.advance(self.queue[0][0])
            self.settle_instant()
        return self

    def best_window(self):
        """The most damage in any window, by trying each that starts with a hit."""
        hits = [(time, amount) for time, kind, row, _, _, amount, _ in self.log if self.is_dealt(kind, row)]
        window = self.settings.burst_window_ms
        return max((sum(amount for time, amount in hits if 0 <= time - start < window) for start, _ in hits), default=0)

    def is_dealt(self, kind, row):
        return kind != v.LOG_AURA and self.abilities[row].victim_health == v.NONE

    def outcomes(self, index, flag):
        return sum(1 for _, kind, row, outcome, *_ in self.log if (kind, row) == (v.LOG_USE, index) and outcome & flag)

    def counters(self):
        return [self.stat(row) for row in self.dependents[self.settings.first_counter : self.settings.end_counter]]

    def advance(self, time):
        for index in self.expires:
            self.uptime[index] += time - self.now
        starving = [row for row in self.rotations if row.counts_starving and self.is_starving(row)]
        self.starved += (time - self.now) * len(starving)
        self.now = time

    def settle_instant(self):
        """Takes queued events and decisions in the order of their clocks, until there is none left."""
        while True:
            queued = self.queue[0][1] if self.queue and self.queue[0][0] == self.now else math.inf
            earlier = sorted((row for row in self.rotations if row.clock < queued), key=lambda row: row.clock)
            if any(self.decide(rotation) for rotation in earlier):
                continue
            if queued == math.inf:
                break
            *_, action, args = heapq.heappop(self.queue)
            if action:
                action(*args)
        for index in range(len(self.pools)):
            self.regenerate(index)
        # Instants at which something may become usable.
        polls = [self.next_poll(row) for row in self.rotations if row.poll_ms and self.options(row, self.now + 1)]
        if (wake := min([*self.next_gain, *polls], default=math.inf)) < (self.queue[0][0] if self.queue else math.inf):
            self.at(wake, 0)

    def rolls(self, stream, nth, part):
        return philox((self.timeline, stream, nth, part), self.key)

    # Stats and timers.

    def stat(self, row):
        if row not in self.known:
            value, first, end = self.stats[row][:3]
            for operation, source, amount in self.terms[first:end]:
                x = self.stat(source)
                match operation:
                    case v.ADD:
                        value += amount * x
                    case v.SCALE:
                        value *= 1 + amount * x
                    case v.HASTEN:
                        value /= 1 + amount * x
                    case v.MULTIPLY:
                        value *= amount * x
                    case v.AT_LEAST:
                        value = max(value, amount * x)
                    case v.AT_MOST:
                        value = min(value, amount * x)
                    case v.STEP:
                        value += x >= amount
                    case v.FLOOR:
                        value = floor(value)
            self.known[row] = self.variables.get(row, value)
        return self.known[row]

    def span(self, row):
        return min(max(self.stat(row), 1), v.NEVER_MS)

    def set_variable(self, row, value):
        self.variables[row] = value
        self.known.clear()
        for index, timer in enumerate(self.timers):
            old, new = self.interval[index], self.span(timer.interval)
            self.interval[index] = new
            if index in self.due and new != old and timer.rescales:
                self.set_timer(index, self.now + floor(min(self.due[index] - self.now, old) * new / old))
            if index in self.waiting and self.stat(timer.active) > 0:
                self.waiting.remove(index)
                self.set_timer(index, self.now)

    def set_timer(self, index, time):
        self.due[index] = time
        self.at(time, self.timers[index].clock, self.run_out, index)

    def start_timer(self, index):
        timer, gap = self.timers[index], floor(self.interval[index])
        if timer.irregular:
            roll = self.rolls(self.abilities[timer.ability].stream, self.starts[index], -1)[0]
            gap = 1 + (roll * (2 * gap - 1) >> 32)
            self.starts[index] += 1
        self.set_timer(index, self.now + gap)

    def run_out(self, index):
        timer = self.timers[index]
        if self.due.get(index) != self.now:
            return  # It has been moved since.
        del self.due[index]
        if self.stat(timer.active) > 0:
            if timer.repeats:
                self.start_timer(index)
            self.fired[index] = self.now
            self.use(timer.ability)
        elif timer.repeats:
            self.waiting.add(index)

    # Auras and procs.

    def set_aura(self, index, stacks, expires):
        if stacks <= 0 and index not in self.expires:
            return
        if stacks > 0:
            self.expires[index] = expires
            self.at(expires, v.EXPIRY_CLOCK, self.expire)
        else:
            del self.expires[index]
        self.log.append((self.now, v.LOG_AURA, index, 0, 0, stacks, 0))
        self.set_variable(self.auras[index].stacks, stacks)
        if self.auras[index].is_up != v.NONE:
            self.set_variable(self.auras[index].is_up, float(stacks > 0))

    def expire(self):
        for index in sorted(self.expires):
            if self.expires[index] <= self.now:
                self.set_aura(index, 0, None)

    def run_procs(self, procs, outcome=v.USED, spare=0):
        for proc in procs:
            wanted = outcome & proc.on and not outcome & proc.unless and self.stat(proc.needs) > 0
            if wanted and further(spare, proc.purpose) >> 8 < proc.chance:
                self.perform(proc, proc.subject, proc.amount * self.stat(proc.source))

    def perform(self, proc, subject, amount):
        match proc.action:
            case v.APPLY_AURA:
                aura = self.auras[subject]
                expires = self.expires.get(aura.ends_with, v.NEVER_MS)
                expires = self.now + proc.duration_ms if aura.ends_with == v.NONE else expires
                self.shield[subject] = amount
                most = aura.max_stacks if proc.cap == v.ONE else min(aura.max_stacks, self.stat(proc.cap))
                self.set_aura(subject, min(self.stat(aura.stacks) + proc.stacks, most), expires)
            case v.SPEND_STACK:
                self.set_aura(subject, max(self.stat(self.auras[subject].stacks) - 1, 0), self.expires.get(subject))
            case v.REMOVE_AURA:
                self.set_aura(subject, 0, None)
            case v.GAIN_RESOURCE:
                if amount < 0:
                    self.regenerate(subject)
                self.gain(subject, amount)
            case v.ADD_TO_STAT:
                self.set_variable(subject, max(min(self.stat(subject) + amount, self.stat(proc.cap)), 0))
            case v.SET_STAT:
                self.set_variable(subject, amount)
            case v.START_TIMER:
                self.start_timer(subject)
            case v.RESET_COOLDOWN:
                self.cooled[subject] = min(self.cooled[subject], self.now + 1)
                self.at(self.now + 1, 0)
        if proc.action in (v.APPLY_AURA, v.SPEND_STACK, v.REMOVE_AURA):
            self.dot_stacks[subject] = self.stat(self.auras[subject].stacks)

    # Resources and choices.

    def gain(self, index, amount):
        offered = self.resource[index] + amount
        self.resource[index] = max(min(offered, self.pools[index].cap), 0)
        self.wasted += max(offered - self.resource[index], 0) * self.was_present[index]

    def regenerate(self, index):
        if self.next_gain[index] <= self.now:
            self.next_gain[index] += self.pools[index].interval_ms
            self.gain(index, self.pools[index].gain)
        self.was_present[index] = self.stat(self.pools[index].present) > 0

    def options(self, rotation, time, priced=True, wanted=True):
        found = []
        for index in range(rotation.first_ability, rotation.end_ability):
            usage = self.abilities[index].usage
            price = max(self.stat(usage.cost), usage.reserve) if priced and rotation.pool != v.NONE else None
            if (
                max(self.cooled[usage.cooldown], usage.first_ms) <= time
                and (not wanted or time + usage.time_left_ms <= self.end or not usage.time_left_ms)
                and self.stat(usage.needs) > 0
                and (usage.gcd == v.NONE or self.gcd_ends[rotation] <= time)
                and not (usage.waits_for_dot and index in self.dots and self.dots[index]["ends"] > time)
                and (price is None or price <= self.resource[rotation.pool])
                and (usage.ceiling == math.inf or self.resource[rotation.pool] < usage.ceiling or not wanted)
            ):
                found.append(index)
        return found

    def is_starving(self, rotation):
        return self.options(rotation, self.now, priced=False) and not self.options(rotation, self.now)

    def next_poll(self, rotation):
        idle = max(self.now + 1 - self.gcd_ends[rotation], 0)
        return self.gcd_ends[rotation] + math.ceil(idle / rotation.poll_ms) * rotation.poll_ms

    def decide(self, rotation):
        swung = self.fired.get(rotation.swing_timer) == self.now
        if rotation.pool != v.NONE and not swung and self.options(rotation, self.now, priced=False, wanted=False):
            self.regenerate(rotation.pool)
        elif rotation.pool != v.NONE and swung:  # This instant's regeneration is still to come.
            self.was_present[rotation.pool] = self.stat(self.pools[rotation.pool].present) > 0
        options = self.options(rotation, self.now)
        if rotation.poll_ms:
            idle = self.now - self.gcd_ends[rotation]
            if self.last_cast.get(rotation) == self.now:
                return False
            if idle < 0 or idle % rotation.poll_ms:
                options = [index for index in options if swung and self.abilities[index].usage.gcd == v.NONE]
        if options:
            roll = self.rolls(rotation.stream, self.casts[rotation], 0)[0] if rotation.at_random else 0
            self.cast(rotation, options[roll * len(options) >> 32])
        return bool(options)

    def cast(self, rotation, index):
        usage = self.abilities[index].usage
        if rotation.pool != v.NONE:
            pool = self.pools[rotation.pool]
            self.resource[rotation.pool] -= self.stat(usage.cost)
            while pool.pause_ms and self.stat(usage.cost) and self.next_gain[rotation.pool] < self.now + pool.pause_ms:
                self.next_gain[rotation.pool] += pool.interval_ms
        self.cooled[usage.cooldown] = self.now + max(usage.cooldown_ms, 1)
        if usage.varying_cooldown != v.NONE:
            self.cooled[usage.cooldown] = self.now + floor(self.span(usage.varying_cooldown))
        self.at(self.cooled[usage.cooldown], 0)
        if usage.gcd != v.NONE:
            self.gcd_ends[rotation] = self.now + floor(self.span(usage.gcd))
            self.at(self.gcd_ends[rotation], 0)
        self.last_cast[rotation] = self.now
        self.casts[rotation] += 1
        if usage.cast_timer == v.NONE:
            self.use(index)
        else:
            self.start_timer(usage.cast_timer)

    # Attacks.

    def use(self, index):
        ability, outcome, struck = self.abilities[index], v.USED, []
        blocks = [self.rolls(ability.stream, self.uses[index], target) for target in range(ability.targets)]
        self.uses[index] += 1
        for target, rolls in enumerate(blocks):
            result = self.attack(index, target, rolls)
            outcome |= result
            struck += [target] if result & v.LANDED else []
        spare = blocks[0][3] if blocks else 0
        if ability.dot.ticks and struck and not ability.dot.after_procs:
            self.apply_dot(index, struck, spare)
        self.run_procs(self.procs[ability.first_proc : ability.end_proc], outcome, spare)
        if ability.dot.ticks and struck and ability.dot.after_procs:
            self.apply_dot(index, struck, spare)

    def outcome(self, table, rolls):
        if table.kind == v.NO_ATTACK:
            return v.LANDED
        bands = [(table.miss, v.MISS), (table.dodge, v.DODGE), (table.parry, v.PARRY)]
        if table.kind == v.ONE_ROLL or not table.block_rolls_apart:
            bands += [(table.block, v.LANDED | v.BLOCK)]
        if table.kind == v.ONE_ROLL:
            bands += [(table.glance, v.LANDED | v.GLANCE), (table.crit, v.LANDED | v.CRIT)]
        edges = itertools.accumulate(self.stat(row) for row, _ in bands)
        outcome = next(
            (flags for edge, (_, flags) in zip(edges, bands, strict=True) if unit(rolls[0]) < edge), v.LANDED
        )
        if table.kind == v.TWO_ROLLS and outcome & v.LANDED:
            outcome |= v.CRIT * (unit(rolls[1]) < self.stat(table.crit))
            if table.block_rolls_apart:
                outcome |= v.BLOCK * (unit(further(rolls[3], FOR_BLOCK)) < self.stat(table.block))
        return outcome

    def attack(self, index, target, rolls):
        ability, dealt, absorbed = self.abilities[index], 0, 0
        table, outcome = ability.table, self.outcome(ability.table, rolls)
        if ability.has_hit:
            amount = self.taken(ability, ability.hit, self.done(ability.hit, rolls[2])) if outcome & v.LANDED else 0
            varying = table.varying_crit_factor
            crit_factor = table.crit_factor if varying == v.NONE else self.stat(varying)
            factor = crit_factor if outcome & v.CRIT else 1
            if outcome & v.GLANCE:
                least = table.glance_factor - (table.glance_steps - 1) / 200
                factor = least + (further(rolls[3], FOR_GLANCE) * table.glance_steps >> 32) / 100
            amount = max(self.down(amount * factor) - (table.block_value if outcome & v.BLOCK else 0), 0)
            dealt, absorbed = self.deal(index, target, amount, rolls[3])
            self.known[v.LAST_DAMAGE] = self.variables[v.LAST_DAMAGE] = dealt
            outcome |= v.ABSORBED * (absorbed > 0 and dealt <= 0)
            if ability.victim_health != v.NONE:
                self.set_variable(ability.victim_health, max(self.stat(ability.victim_health) - dealt, 0))
                outcome |= v.KILLED * (self.stat(ability.victim_health) <= 0)
        self.log.append((self.now, v.LOG_USE, index, outcome, target, dealt, absorbed))
        return outcome

    def down(self, x):
        return floor(x) if self.settings.whole_numbers else x

    def done(self, damage, roll):
        low, high = self.stat(damage.low), self.stat(damage.high)
        extra = math.floor(unit(roll) * (high - low + 1)) if self.settings.whole_numbers else unit(roll) * (high - low)
        return self.down((low + extra + self.stat(damage.bonus)) * self.stat(damage.factor))

    def taken(self, ability, damage, amount):
        amount = self.down(amount * self.stat(damage.taken))
        if damage.armor == v.NONE:
            return amount
        constant = ability.armor_constant
        amount *= max(constant / (constant + self.stat(damage.armor)), self.settings.least_armor_factor)
        return math.ceil(amount * (1 - v.ROUNDING_GUARD)) if self.settings.whole_numbers else amount

    def deal(self, index, target, amount, spare):
        ability, absorbed = self.abilities[index], 0
        if ability.resist.applies:
            roll = further(spare, FOR_RESIST) >> 8
            tenths = ability.resist.least_tenths + sum(roll < chance for chance in ability.resist[2:])
            amount -= self.down(amount * tenths / 10)
        for shield in self.dependents[ability.first_shield : ability.end_shield]:
            if target == 0 and shield in self.expires:
                share = min(self.shield[shield], amount - absorbed)
                self.shield[shield] -= share
                absorbed += share
                if self.shield[shield] <= 0:
                    self.set_aura(shield, 0, None)
        self.damage[index] += amount - absorbed
        if self.settings.target_health and target == 0 and ability.victim_health == v.NONE:
            self.hurt(amount - absorbed)
        return amount - absorbed, absorbed

    def hurt(self, amount):
        before = self.health
        self.health -= amount
        for index, timer in enumerate(self.timers):
            if timer.start_health and self.health < timer.start_health <= before:
                self.set_timer(index, -(-self.now // timer.start_grid_ms) * timer.start_grid_ms)
        if self.health <= 0 < before:
            self.end = max(self.now, 1)
            self.at(self.end, 0)

    def apply_dot(self, index, targets, spare):
        dot = self.abilities[index].dot
        amount = self.done(dot.damage, further(spare, FOR_TICK_DAMAGE))
        ends = self.now + dot.ticks * dot.interval_ms
        running = self.dots.get(index)
        if dot.aura != v.NONE and running and running["ends"] > self.now:
            running |= {"amount": amount, "targets": sorted({*targets, *running["targets"]}), "ends": ends}
        else:
            self.dots[index] = {"amount": amount, "targets": targets, "ends": ends}
            self.at(self.now + dot.interval_ms, dot.clock, self.tick, index, self.dots[index])

    def tick(self, index, state):
        ability = self.abilities[index]
        if self.dots[index] is not state or self.now > state["ends"]:
            return  # It has been started afresh since, or has run out.
        self.at(self.now + ability.dot.interval_ms, ability.dot.clock, self.tick, index, state)
        stacks = 1 if ability.dot.aura == v.NONE else self.dot_stacks[ability.dot.aura]
        if not stacks:
            return
        amount = self.taken(ability, ability.dot.damage, state["amount"] * stacks)
        for target in state["targets"]:
            spare = self.rolls(ability.stream, self.ticks[index], v.MAX_TARGETS + target)[3]
            self.log.append((self.now, v.LOG_TICK, index, 0, target, *self.deal(index, target, amount, spare)))
        self.ticks[index] += 1

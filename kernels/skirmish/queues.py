"""What is set aside for later: uses under way, changes of aura, and the log."""

from . import vocabulary as s
from .layout import Match
from .scalars import piece


@piece
def queue_use(match: Match, ability: int, on: int, due_ms: int, carried: float) -> bool:
    if match.use_count == s.MAX_QUEUED:
        match.dropped += 1
        return False
    use = match.uses[match.use_count]
    use.ability, use.on, use.due_ms, use.carried = ability, on, due_ms, carried
    match.use_count += 1
    return True


@piece
def queue_change(match: Match, effect: int, ability: int, source: int, on: int, amount: float, roll: int) -> bool:
    if match.change_count == s.MAX_QUEUED:
        match.dropped += 1
        return False
    change = match.changes[match.change_count]
    change.effect, change.ability, change.source, change.on = effect, ability, source, on
    change.amount, change.roll, change.more_ms, change.pace = amount, roll, 0, 1.0
    match.change_count += 1
    return True


@piece
def log(
    match: Match, kind: int, source: int, on: int, ability: int, detail: int, amount: float, absorbed: float
) -> None:
    if match.tracing and match.logged < s.MAX_STEP_LOG:
        entry = match.log[match.logged]
        entry.time_ms, entry.kind, entry.source, entry.on = match.now_ms, kind, source, on
        entry.ability, entry.detail, entry.amount, entry.absorbed = ability, detail, amount, absorbed
        match.logged += 1

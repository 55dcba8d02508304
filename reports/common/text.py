"""Wording shared by the terminal, the charts and the pages."""

import math
import re
from numbers import Integral
from typing import Any

# C0 and C1 controls drive terminals, direction overrides reorder what follows them,
# and lone surrogates (from undecodable file names) cannot be encoded.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_BREAKS = re.compile("[\t\n\r\u2028\u2029]+")
_MINOR_WORDS = frozenset({"of", "the", "and", "for", "in", "on", "to"})
_ABBREVIATIONS = {word: word.upper() for word in ("ap", "sp", "rap", "dps", "hps", "gcd")} | {"dot": "DoT"}
_UNITS = {"pct": "%", "s": "s", "ms": "ms", "yd": "yd"}
_METRIC_NAMES = {"time_to_kill_s": "Time to kill (s)", "starved_s": "Time starved (s)"}
_BETTER_LOWER = frozenset(
    {"time_to_kill_s", "misses", "damage_taken", "damage_taken_per_s", "deaths", "starved_s", "resource_wasted"}
)


def plain(text: object) -> str:
    """Return `text` on one line, with a replacement mark for anything that is not for reading."""
    return _UNPRINTABLE.sub("\ufffd", _BREAKS.sub(" ", str(text)))


def encodable(name: str) -> str:
    """Replace the lone surrogates of a file name that is not UTF-8, which a frame cannot hold."""
    return re.sub("[\ud800-\udfff]", "\ufffd", name)


def title(name: object) -> str:
    """Spell a snake_case game name as the game does: `call_of_the_wild` is Call of the Wild."""
    words = re.split("[_.]", plain(name))
    return " ".join(
        word if position and word in _MINOR_WORDS else word[:1].upper() + word[1:]
        for position, word in enumerate(words)
    )


def key_words(key: object) -> str:
    """Spell a dotted key for the middle of a sentence: `fight.length_s` is "fight length (s)".

    The name of a tuned row or a talent keeps its capitals: `tuning.claw.ap_coefficient` is "Claw AP coefficient".
    """
    *path, field = plain(key).split(".")
    if path[-1:] == ["talents"]:
        return f"{title(field)} rank"
    if field.isdecimal() and path:  # A place in a list, counted from 0.
        return f"{key_words('.'.join(path))} [{field}]"
    name = ""
    if path[:1] in (["tuning"], ["abilities"], ["auras"], ["families"]) and len(path) > 1:
        name = title(path[1])
        path = path[2:]
    elif path[:1] in (["tuning"], ["switches"]):
        path = path[1:]
    words = "_".join([*path, field]).split("_")
    if len(words) > 1 and words[-1] in _UNITS and words[-2] != "per" and not words[-2].isdecimal():
        words[-1] = f"({_UNITS[words[-1]]})"
    spelled = ["%" if word == "pct" else _ABBREVIATIONS.get(word, word) for word in words]
    return " ".join([name, *spelled]).strip()


def key_title(key: object) -> str:
    """Spell a dotted key for a heading or an axis: `target.armor` is "Target armor"."""
    return capitalised(key_words(key))


def capitalised(text: str) -> str:
    """Raise the first letter, and leave the others as they are."""
    return text[:1].upper() + text[1:]


def counted(count: int, noun: str) -> str:
    """Return "1 timeline" or "10,000 timelines"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def duration(seconds: float) -> str:
    """Return "2.5 s", "12 min" or "3 h 05 min"."""
    if seconds < 10:
        return f"{seconds:.1f} s"
    if seconds < 90:
        return f"{seconds:.0f} s"
    hours, minutes = divmod(round(seconds / 60), 60)
    return f"{hours} h {minutes:02} min" if hours else f"{minutes} min"


def shortened(text: str, width: int) -> str:
    """Cut `text` to `width` characters, marking the cut."""
    return text if len(text) <= width else text[: width - 1] + "…"


def abridged(items: list[str], most: int) -> list[str]:
    """At most `most` items, the last of which counts those that are left out."""
    if len(items) <= most:
        return items
    kept = items[: most - 1]
    return [*kept, f"and {len(items) - len(kept):,} more"]


def is_rate(metric: str) -> bool:
    """Whether the metric is 0 or 1 in each timeline. Its changes are then in percentage points."""
    return metric.endswith("_win")


def lower_is_better(metric: str) -> bool:
    """Whether the best pet or player is the one with the least of this, as of time to kill."""
    return metric in _BETTER_LOWER


def metric_name(metric: str) -> str:
    """Spell a column for a reader: `pet_dps` is Pet DPS, and `team1_win` is Team 1 win rate."""
    if metric in _METRIC_NAMES:
        return _METRIC_NAMES[metric]
    if is_rate(metric):
        return f"{metric.removesuffix('_win').replace('team', 'Team ').capitalize()} win rate"
    return " ".join(word.upper() if word.endswith("ps") else word for word in metric.capitalize().split("_"))


def value_text(value: Any) -> str:
    """A swept value, for a label."""
    if isinstance(value, float):
        if math.isnan(value):
            return ""
        return f"{value:,.0f}" if abs(value) >= 1e4 else f"{value:,.5g}"
    if isinstance(value, Integral) and not isinstance(value, bool):
        return f"{value:,}"
    return shortened(plain(value), 60)


def with_margin(mean: float, margin: float, sign: str = "") -> str:
    """Write "mean ± margin", to the decimals that show two digits of the margin."""
    if not margin > 0:
        return f"{mean:{sign},.6g}"
    decimals = min(max(1 - math.floor(math.log10(margin)), 0), 6)
    return f"{mean:{sign},.{decimals}f} ± {margin:,.{decimals}f}"

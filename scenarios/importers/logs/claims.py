"""Reads what reporters post, such as "my Bite hits for 150 to 190" or "50 misses in 1,000"."""

import re
from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

from ...inputs.errors import ScenarioError, shown, suggestion
from ...inputs.names import folded, title
from ...pets.setup import Setup

MOST_CLAIMS = 20
LONGEST_CLAIM = 200  # Characters.
LARGEST_NUMBER = 10_000_000

_EXAMPLES = '"Bite hits for 150 to 190", "Bite averages 170 over 40 hits", "50 misses in 1,000" or "swings every 1.4 s"'
_OUTCOMES = {
    "hit": "hits?|hitting|does|deals",
    "crit": "crits?|critted|critting|criticals?|critical hits?",
    "glance": "glances?|glanced|glancing(?: blows?)?",
    "tick": "ticks?|ticked|ticking",
    "miss": "miss|misses|missed|resists?|resisted",
    "dodge": "dodge[sd]?",
    "parry": "parry|parries|parried",
    "block": "blocks?|blocked",
}
_SWING_WORDS = ("melee", "swing", "white", "whitehit", "auto", "autoattack", "meleeswing", "meleeattack")
_FILLERS = frozenset({"my", "the", "a", "his", "her", "their", "our", "pet", "only", "is", "was", "gets", "got", "has"})
# The other words of `_FORMS`, by which a refusal tells the words that it does not know.
_FORM_WORDS = re.compile(
    "for|between|from|to|and|in|over|of|out|on|an|about|around|roughly|average[sd]?|damage|dmg|every|s|secs?|seconds?"
    "|(?:attack|cast|use|time|blow)s?|never|no|not|zero|did|doesn't|didn't"
)

_NUMBER = r"(?:[1-9]\d{0,2}(?:,\d{3})+|\d+)(?:\.\d+)?"
_POINT_OR_THOUSANDS = r"[1-9]\d?\.\d{3}|[1-9]\d\d\.000"
_WHO = r"(?:(?P<who>.+?) )??"
_SIZE = "(?P<outcome>{})".format("|".join(_OUTCOMES[name] for name in ("hit", "crit", "glance", "tick")))
_SHARE = "(?P<outcome>{})".format("|".join(words for name, words in _OUTCOMES.items() if name not in ("hit", "tick")))
_VALUE = rf"(?P<value>{_NUMBER})"
_AMONG = rf",? (?:in|over|of|out of|from) (?P<count>{_NUMBER})(?: (?P<noun>\D+))?"
_SAMPLE = rf"(?: damage| dmg)?(?:{_AMONG})?"
_NEVER = r"(?P<never>never|no|zero|(?:does|did)(?: not|n't))"
_ABOUT = r"(?:about |around |roughly |~ ?)"

Kind = Literal["range", "mean", "one", "share", "interval"]

_FORMS: tuple[tuple[Kind, str], ...] = (
    ("range", rf"{_WHO}{_SIZE} (?:for )?(?:between |from )?{_VALUE}(?: to | and | ?- ?)(?P<high>{_NUMBER}){_SAMPLE}"),
    ("mean", rf"{_WHO}{_SIZE} (?:for )?(?:{_ABOUT}|an average of ){_VALUE}{_SAMPLE}"),
    ("mean", rf"{_WHO}{_SIZE} (?:for )?{_VALUE} on average{_SAMPLE}"),
    ("mean", rf"{_WHO}(?:{_SIZE} )?(?:averages?|averaged) {_ABOUT}?{_VALUE}{_SAMPLE}"),
    ("one", rf"{_WHO}{_SIZE} for {_VALUE}(?: damage| dmg)?"),
    ("share", rf"{_WHO}{_VALUE}(?P<percent> ?%)? {_SHARE}(?:{_AMONG})?"),
    ("share", rf"{_WHO}{_SHARE} {_VALUE}(?P<percent> ?%)?(?: times?| of the time)?(?:{_AMONG})?"),
    ("share", rf"{_WHO}{_NEVER} {_SHARE}(?:{_AMONG})?"),
    ("interval", rf"{_WHO}(?:swings?|attacks) every {_VALUE} ?(?:s|secs?|seconds?)(?:{_AMONG})?"),
)


class Claim(NamedTuple):
    """One statement about one attack."""

    text: str
    kind: Kind
    attack: str
    outcome: str
    value: float  # Damage, the low end of a range, a share in percent, or seconds.
    high: float  # Of a range.
    sample_size: int | None  # If it was given.


def read_claims(texts: str | Sequence[str], setup: Setup) -> list[Claim]:
    """Reads claims about a scenario's pet. Every word must be understood, so that none is passed over."""
    texts = [texts] if isinstance(texts, str) else texts
    if not isinstance(texts, list | tuple) or not all(isinstance(text, str) for text in texts):
        raise ScenarioError("claims", f"should be text, or a list of texts, not {shown(texts)}.")
    if not 0 < len(texts) <= MOST_CLAIMS:
        raise ScenarioError("claims", f"are {len(texts):,}; give 1 to {MOST_CLAIMS}.")
    return [_read(text, setup) for text in texts]


def refusal(text: str, problem: str) -> ScenarioError:
    """The error for one claim."""
    return ScenarioError(f"claim {shown(text)}", problem)


def _read(text: str, setup: Setup) -> Claim:
    if len(text) > LONGEST_CLAIM:
        raise refusal(text, f"is over {LONGEST_CLAIM} characters; give each figure as a claim of its own.")
    words = " ".join(re.sub("[\u2010-\u2015\u2212]", "-", text).casefold().split()).strip('"\u201c\u201d.! ')
    words = words.replace("\u2019", "'")
    if re.search(r"(?<![a-z])dps\b|damage (?:per|a) second", words):
        cure = 'compare it with `petbalance run`, or claim one attack, as in "Bite averages 170 over 40 hits".'
        raise refusal(text, f"gives DPS, which cannot be claimed; {cure}")
    for kind, form in _FORMS:
        if found := re.fullmatch(form, words, re.ASCII):
            return _claim(text, kind, found.groupdict(""), setup)
    strays = [word for word in _other_words(words, setup) if not (_FORM_WORDS.fullmatch(word) or _outcome(word))]
    raise _not_understood(text, strays)


def _other_words(phrase: str, setup: Setup) -> list[str]:
    """The words of a phrase that are no fillers, and no part of the name of the pet or of an attack."""
    names = [*setup.pet.attacks, setup.pet.family.name, setup.scenario.pet.name or ""]
    known = {*_FILLERS, *_SWING_WORDS, *re.split(r"[\W_]+", " ".join(names).casefold())}
    words = re.findall(r"[^\W\d_]+(?:'t)?", re.sub(r"'s\b", "", phrase))
    return [word for word in dict.fromkeys(words) if known.isdisjoint((word, word.removesuffix("s")))]


def _not_understood(text: str, words: list[str]) -> ScenarioError:
    if not words:
        problem = "is in a form that is"
    else:
        problem = f"has {', '.join(map(shown, words))}, which {'is' if len(words) == 1 else 'are'}"
    return refusal(text, f"{problem} not understood; write it like {_EXAMPLES}.")


def _claim(text: str, kind: Kind, parts: Mapping[str, str], setup: Setup) -> Claim:
    if parts.get("never"):
        parts = {**parts, "value": "0", "percent": ""}
    measured = () if kind in ("interval", "share") else ("value", "high")
    for written in (parts.get(name, "") for name in (*measured, "count")):
        if re.fullmatch(_POINT_OR_THOUSANDS, written):
            raise refusal(text, f"has {written}, which may mean {written.replace('.', '')}; leave out the point.")
    numbers = {name: float(parts[name].replace(",", "")) for name in ("value", "high", "count") if parts.get(name)}
    if max(numbers.values()) > LARGEST_NUMBER:
        raise refusal(text, f"has a number over {LARGEST_NUMBER:,}; check it.")
    value, high, count = numbers["value"], numbers.get("high", numbers["value"]), numbers.get("count")
    if count is not None and (count < 1 or not count.is_integer()):
        raise refusal(text, "counts its attacks with no whole number from 1; check it.")
    if high < value or (high > value and count == 1):
        raise refusal(text, "has no possible range; put the lowest first, and count at least two hits.")
    if kind == "share":
        value = high = _share_pct(text, value, count, is_percent=bool(parts["percent"]))
    noun = parts.get("noun", "")
    outcome = _outcome(parts.get("outcome", ""))
    if kind != "share" and (counted := _outcome(noun)) in ("hit", "crit", "glance", "tick"):
        if outcome not in ("", counted) and counted != "hit":
            raise refusal(text, f"speaks of both a {outcome} and a {counted}; give each as a claim of its own.")
        outcome, noun = outcome or counted, ""
    attack = _attack(text, [parts["who"], noun], setup)
    if kind == "interval" and attack != "melee":
        raise refusal(text, f"times {title(attack)}, and only swings have an interval; audit a log for its rate.")
    size = int(count) if count else None
    return Claim(
        text=text, kind=kind, attack=attack, outcome=outcome or "hit", value=value, high=high, sample_size=size
    )


def _share_pct(text: str, value: float, count: float | None, is_percent: bool) -> float:
    if count is None:
        raise refusal(text, 'does not say of how many attacks; add that, as in "50 misses in 1,000".')
    share_pct = value if is_percent else 100 * value / count
    if share_pct > 100 or not (is_percent or value.is_integer()):
        raise refusal(text, "is no possible share of its attacks; check the numbers.")
    return share_pct


def _outcome(word: str) -> str:
    return next((name for name, words in _OUTCOMES.items() if re.fullmatch(words, word)), "")


def _attack(text: str, phrases: list[str], setup: Setup) -> str:
    """The one attack that some phrases name. If they name none, it is the swing, or a caster's only attack."""
    attacks = setup.pet.attacks
    spellings = {folded(name.rpartition(".")[2]): name for name in attacks}
    spellings |= {str(attack.spell.spell_id): name for name, attack in attacks.items() if attack.spell.spell_id}
    if "melee" in attacks:
        spellings |= dict.fromkeys(_SWING_WORDS, "melee")
    named = set()
    for phrase in phrases:
        word = _without_fillers(phrase, setup, spellings)
        if found := spellings.get(word) or spellings.get(word.removesuffix("s")):
            named.add(found)
        elif word.removesuffix("s") not in ("", "attack", "cast", "hit", "use", "time"):
            if any(folded(each) in spellings for each in phrase.split()) and (strays := _other_words(phrase, setup)):
                raise _not_understood(text, strays)
            cure = suggestion(word, [name.rpartition(".")[2] for name in attacks])
            raise refusal(text, f"{shown(phrase)} is no attack of this {title(setup.pet.family.name)}; {cure}")
    if not named:
        named = {"melee"} if "melee" in attacks else set(attacks)
    if len(named) != 1:
        raise refusal(text, f"should name one attack; {suggestion('', attacks)}")
    return named.pop()


def _without_fillers(phrase: str, setup: Setup, spellings: Mapping[str, str]) -> str:
    """A phrase, folded, without words such as "my" and "wolf's"."""
    words = [folded(word) for word in re.sub(r"'s\b", "", phrase).split()]
    rest = "".join(word for word in words if word not in _FILLERS)
    if rest in spellings:
        return rest
    for pet_name in (setup.pet.family.name, setup.scenario.pet.name or ""):
        rest = rest.removeprefix(folded(pet_name))
    return rest

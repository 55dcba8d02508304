"""From a statement's text to sqlglot's tree."""

import functools
import logging
import re
import threading
from itertools import accumulate
from typing import Any, NamedTuple

import sqlglot

from ...inputs.errors import shown
from ...inputs.files import DEEPEST
from .literals import NUMBER
from .script import STRING, without_strings
from .statements import NotUnderstood

PLACEHOLDER = "__literal_"

_LONGEST = 1_000_000  # Characters.
_MOST_JOINS = 4
_NAMES_AND_LITERALS = re.compile(rf"`[^`]*+`|(?<![\w@.$])({STRING}|{NUMBER}(?![\w.]))|{STRING}", re.DOTALL)
_HINTS = re.compile(
    r"^(?:(insert)(?:\s+(?:low_priority|delayed))?|(update|delete)(?:\s+(?:low_priority|ignore))*)\b", re.I
)

# sqlglot logs a warning for syntax that it passes over, which our report says instead. Only our own are dropped.
_PARSING = threading.local()
logging.getLogger("sqlglot").addFilter(lambda _: not getattr(_PARSING, "active", False))


class Parsed(NamedTuple):
    """A statement whose literals are variables, so that all statements of one form share a tree."""

    tree: Any
    literals: list[str]  # As they are written.
    replaces: bool  # It is a REPLACE, which sqlglot can parse only as an INSERT.


def parsed(text: str) -> Parsed:
    if len(text) > _LONGEST:
        raise NotUnderstood(f"it is longer than {_LONGEST:,} characters")
    literals: list[str] = []

    def placeholder(match: re.Match[str]) -> str:
        if match[1] is None:
            return match[0]
        literals.append(match[1])
        return f" @{PLACEHOLDER}{len(literals) - 1} "

    form, replaces = re.subn(r"(?i)^replace\b", "INSERT", _NAMES_AND_LITERALS.sub(placeholder, text))
    return Parsed(tree=tree_of(_HINTS.sub(r"\1\2", form)), literals=literals, replaces=bool(replaces))


@functools.lru_cache(maxsize=256)
def tree_of(text: str) -> Any:
    """The tree of one statement. It is shared, so it must not be changed."""
    _refuse_awkward_shapes(without_strings(text))
    _PARSING.active = True
    try:
        trees = sqlglot.parse(text, read="mysql")
    except RecursionError:
        raise NotUnderstood("it nests too deeply") from None
    except Exception as error:  # On garbled text, sqlglot raises more than its own errors.
        near = next((each.get("highlight") for each in getattr(error, "errors", ())), "")
        is_telling = near and near != "@" and PLACEHOLDER not in near
        raise NotUnderstood("it is not valid SQL" + (f" near {shown(near)}" if is_telling else "")) from None
    finally:
        _PARSING.active = False
    if len(trees) != 1 or trees[0] is None:
        raise NotUnderstood("it is not one statement")
    if any(each is None for node in trees[0].walk() for each in node.expressions):
        raise NotUnderstood("a list in it has an empty place")
    return trees[0]


def _refuse_awkward_shapes(code: str) -> None:
    """Refuses what sqlglot misreads, and deep brackets and many joins, where its time doubles with each level."""
    depths = accumulate(1 if bracket == "(" else -1 for bracket in re.findall(r"[()]", code))
    if max(depths, default=0) > DEEPEST:
        raise NotUnderstood(f"its brackets nest too deeply, beyond {DEEPEST} levels")
    if re.search(r"[\[{]", code):
        raise NotUnderstood("it is not valid SQL for MySQL, which has no square or curly brackets")
    if len(re.findall(r"(?:\b|_)join\b", code, re.IGNORECASE)) > _MOST_JOINS:
        raise NotUnderstood("joins are not replayed")
    if re.search(r",\s*(?:[,)]|\Z|(?:where|from|on)\b)|\(\s*,|==|::", code, re.IGNORECASE):  # sqlglot forgives these.
        raise NotUnderstood("it is not valid SQL: it has a stray comma or sign")
    if re.search("!(?!=)", code):  # sqlglot reads it as NOT, which binds less tightly.
        raise NotUnderstood("the sign ! is not replayed")

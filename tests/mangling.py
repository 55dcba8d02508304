"""Ways to spoil a text or a document, for the fuzz tests. FUZZ_ROUNDS asks for a longer run."""

import copy
import json
import os
import re

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", "12"))
ODDITIES = [
    "",
    " ",
    "\n",
    "(",
    ")",
    ",",
    ";",
    "'",
    '"',
    "`",
    "-",
    "*",
    "/*",
    "@",
    ".",
    "\\",
    "é",
    "²",
    "٣",
    "NULL",
    "nil",
]
ODDITIES += ["0", "-1", "1e999", "1e-999999", "9" * 30, "9" * 5000, "0x1F", "NaN", "SELECT", "DEFAULT", "NOT", "()"]
VALUES = [*ODDITIES, None, True, 0, -1, 3, 0.5, 1e308, float("nan"), 10**40, "\ud800", [], {}, [[]], {"a": {}}]


def mangled(text, chance):
    tokens = re.findall(r"\w+|\W", text)
    for _ in range(chance.randint(0, 3)):
        at, other = chance.randrange(len(tokens)), chance.choice(tokens)
        tokens[at : at + chance.choice([0, 1, 1, 1, 3])] = [chance.choice([other, chance.choice(ODDITIES)])]
    return "".join(tokens)


def places(node):
    for key in list(node) if isinstance(node, dict) else range(len(node)) if isinstance(node, list) else ():
        yield node, key
        yield from places(node[key])


def spoiled(data, chance):
    """With a value or two replaced by an oddity, or by something from elsewhere in it, or moved to another key."""
    data = json.loads(json.dumps(data))
    for _ in range(chance.randint(1, 2)):
        (node, key), (other, other_key) = chance.choices(list(places(data)), k=2)
        node[key] = copy.deepcopy(
            chance.choice([*chance.choices(VALUES, k=2), [chance.choice(VALUES)], other[other_key]])
        )
        if isinstance(node, dict) and chance.random() < 0.2:
            node[chance.choice([mangled(key or "a", chance), str(other_key)])] = node.pop(key)
    return data

"""The files of an analysis: their names, their owner, and the JSON."""

from typing import Any

from ..common.checksums import with_checksum
from ..common.frames import records
from ..common.overwrite import REPORT_FILE, Claim, identity_of
from ..common.provenance import attributed
from .data import Answer, Question

FORMAT = 1
TUNING_FILE = "tuning.toml"


def claim(question: Question) -> Claim:
    """The files that the answer to a question is saved in. A job and its result both take their claim from here."""
    names = [REPORT_FILE, json_file(question), f"{question.command}.png"]
    if question.command == "solve":
        names.append(TUNING_FILE)
    identity = identity_of(question.provenance) | {"sample size": question.timelines, "question": question.terms}
    if question.estimator != "plain":  # Receipts that name no estimator are of the plain one.
        identity["estimator"] = question.estimator
    return Claim(command=question.command, names=names, identity=identity)


def json_file(question: Question) -> str:
    return f"{question.command}.json"


def to_dict(answer: Answer) -> dict[str, Any]:
    question = answer.question
    figures = {
        "kind": question.command,
        "format": FORMAT,
        "metric": question.metric,
        "timelines": question.timelines,
        "estimator": question.estimator,
        **answer.figures(),
        "results": records(answer.table.reset_index()),
    }
    return with_checksum(attributed(figures, question.provenance, list(answer.notes)))

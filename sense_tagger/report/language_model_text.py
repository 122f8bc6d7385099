"""What is known of a language model's labels, in sentences for the console and the page."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from sense_tagger.lines import UNNAMED_ANNOTATOR
from sense_tagger.report.figures import count, percent, points_text, with_limits

if TYPE_CHECKING:
    from sense_tagger.statistics.shares.language_models import ModelCheck

_USES = {
    "predictions": "serve as predictions",
    "beaten": "are clearly worse than our model's on the blind lines, so ours serve as predictions",
    "replaced": "do not serve as predictions, as another model's do",
    "partial": (
        "came after blind lines were drawn, so they serve as predictions only once nearly every "
        "line has one"
    ),
    "changed": "do not serve as predictions, as some on blind lines were changed",
}


def name_of(check: "ModelCheck") -> str:
    return "the language model" if check.name == UNNAMED_ANNOTATOR else check.name


def kappa_text(check: "ModelCheck") -> str:
    return with_limits(check.kappa, ".2f", 1, "")


def findings(check: "ModelCheck", group: str) -> Iterator[str]:
    """`group` is the one whose count and bias are told."""
    labels = f"labels of {name_of(check)}"
    if group in check.counts:
        bias = check.bias.get(group)
        verdict = (
            f": a bias of {points_text(bias)} points"
            if bias
            else "; their bias is unknown until people have labelled blind lines"
        )
        yield f"Counting the {labels} gives {percent(check.counts[group])} {group}{verdict}."
    if check.accuracy:
        kappa = f", and their kappa is {kappa_text(check)}" if check.kappa else ""
        yield (
            f"Against people's on {count(check.checked, 'line')}, the {labels} are "
            f"{with_limits(check.accuracy)} right{kappa}."
        )


def remarks(check: "ModelCheck") -> Iterator[str]:
    yield f"The labels of {name_of(check)}, on {count(check.lines, 'line')}, {_USES[check.use]}."
    if check.changed:
        yield (
            f"Changed after blind lines were drawn: {count(check.changed, 'label')}. The earlier "
            "ones stand; to have a new run checked, import it under another --annotator."
        )

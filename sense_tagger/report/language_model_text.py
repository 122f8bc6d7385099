"""What is known of a language model's labels, in sentences for the console and the page."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from sense_tagger.lines import UNNAMED_ANNOTATOR
from sense_tagger.report.figures import count, percent, points_text, with_limits

if TYPE_CHECKING:
    from sense_tagger.statistics.shares.language_models import ModelCheck

_LATE = "came after the blind lines were drawn"
_LATER_DRAWS = "so they will serve as predictions only for later draws"
_USES = {
    "predictions": "serve as predictions",
    "beaten": "are clearly worse than our model's on the blind lines, so ours serve as predictions",
    "replaced": "do not serve as predictions, as another model's do",
    "partial": f"{_LATE} and leave out some lines, {_LATER_DRAWS}",
    "changed": f"{_LATE} and were changed on some of those, {_LATER_DRAWS}",
    "like a copy": f"{_LATE} and fit people's answers as a copy would, {_LATER_DRAWS}",
    "second try": f"{_LATE} and after another model's, {_LATER_DRAWS}",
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
    if check.retested:
        changed = f"Its answer to {count(check.changed, 'line')} was changed after a draw, so it"
        remedy = "" if check.checked else "; draw some with: sense-tagger teach CORPUS --blind 50"
        yield (
            f"{changed if check.changed else 'It'} may have seen people's answers. Its accuracy is "
            f"therefore measured only on blind lines that are drawn later{remedy}."
        )


def methods(check: "ModelCheck") -> Iterator[str]:
    named = "" if check.name == UNNAMED_ANNOTATOR else f" ({check.name})"
    yield f"A language model{named} labelled {count(check.lines, 'line')}."
    if check.use == "predictions":
        yield "We took its labels as predictions for those lines, ahead of any other model’s."
    if check.bias:
        yield "Its bias is the share that counting its labels gives, less the corrected share."
    if check.accuracy:
        later = " and were not drawn before its labels were final" * check.retested
        yield (
            f"Its accuracy and Cohen’s kappa are for groups, on {count(check.checked, 'line')} "
            f"that people labelled{later}, each weighted by its chance of being drawn."
        )

"""An estimate as the rows of a spreadsheet."""

from collections.abc import Iterator

from sense_tagger.report.language_model_text import name_of
from sense_tagger.report.share_sentences import (
    Words,
    part_conditions,
    trend_scope,
)
from sense_tagger.report.uses import without_folders
from sense_tagger.statistics.intervals import Interval
from sense_tagger.statistics.shares.comparisons import between_words
from sense_tagger.statistics.shares.records import Basis, PartEstimate, WordEstimate

COLUMNS = (
    *("word", "corpus", "part", "level", "name", "share", "low", "high"),
    *("per_million", "per_million_low", "per_million_high"),
    *("basis", "lines", "blind", "counted", "model_labelled", "less", "by", "conditions"),
)


def basis_text(part: PartEstimate) -> str:
    if part.basis == Basis.MODEL:
        return "model's count" if part.model else "no model, no blind line"
    if part.basis == Basis.COUNT:
        return "count of labels"
    return "preliminary estimate" if part.preliminary else "estimate"


def _limits(found: Interval | None, *columns: str) -> dict[str, object]:
    return dict(zip(columns, (found.value, found.low, found.high), strict=True)) if found else {}


def _about(word: WordEstimate, part: PartEstimate, *more: str) -> dict[str, object]:
    return {
        "word": word.word,
        "corpus": part.corpus,
        "part": part.label and without_folders(part.label),
        "by": word.by,
        "conditions": " ".join([*part_conditions(word, part), *more]),
    }


def _changes(
    level: str, name: str, whole: Interval, plain: Interval | None
) -> Iterator[dict[str, object]]:
    for kind, found in ((level, whole), (f"{level} without contested", plain)):
        if found:
            yield {"level": kind, "name": name} | _limits(found, "share", "low", "high")


def _shares(word: WordEstimate, part: PartEstimate) -> Iterator[dict[str, object]]:
    lines = part.lines
    about = _about(word, part) | {"basis": basis_text(part), "lines": lines.total}
    about |= {name: getattr(lines, name) for name in ("blind", "counted", "model_labelled")}
    levels = {"group": part.groups, "group without contested": part.without_contested}
    for level, shares in (levels | {"sense": part.senses}).items():
        for each in shares:
            rate = _limits(each.per_million, "per_million", "per_million_low", "per_million_high")
            figures = _limits(each.share, "share", "low", "high") | rate
            yield about | {"level": level, "name": each.name} | figures
    if (check := part.documents) and check.over_documents:
        figures = _limits(check.over_documents, "share", "low", "high")
        yield about | {"level": "group over documents", "name": check.group} | figures


def _language_models(word: WordEstimate, part: PartEstimate) -> Iterator[dict[str, object]]:
    for check in part.language_models:
        about = _about(word, part, f"The labels are those of {name_of(check)}.")
        figures = [
            *(("count", group, Interval(share)) for group, share in check.counts.items()),
            *(("bias", group, bias) for group, bias in check.bias.items()),
            *(("accuracy", None, check.accuracy), ("kappa", None, check.kappa)),
        ]
        for kind, name, found in figures:
            if found:
                level = {"level": f"model-labelled {kind}", "name": name, "lines": check.lines}
                yield about | level | _limits(found, "share", "low", "high")


def _records(words: Words) -> Iterator[dict[str, object]]:
    places = {(word.word, part.name): (word, part) for word in words for part in word.parts}
    for word in words:
        for part in word.parts:
            yield from _shares(word, part)
            yield from _language_models(word, part)
        for trend in word.trends:
            scope = f"By least squares, {trend_scope(trend)}."
            about = _about(*places[word.word, trend.corpus], scope) | {"lines": trend.lines}
            figures = (trend.per_century, trend.without_contested)
            yield from (about | row for row in _changes("trend per century", trend.name, *figures))
    pairs = [((w.word, d.first), (w.word, d.second), d) for w in words for d in w.differences]
    pairs += [
        ((d.first, d.within or ""), (d.second, d.within or ""), d) for d in between_words(words)
    ]
    for first, second, each in pairs:
        own = part_conditions(*places[first])
        others = [f"{each.second}: {x}" for x in part_conditions(*places[second]) if x not in own]
        about = _about(*places[first], *others) | {"less": without_folders(each.second)}
        level = "difference between words" if each.within else "difference"
        figures = (each.difference, each.without_contested)
        yield from (about | row for row in _changes(level, each.group, *figures))


def share_rows(words: Words) -> Iterator[tuple[object, ...]]:
    """Under COLUMNS. Figures are fractions, unrounded, as a spreadsheet will round them itself."""
    return (tuple(map(record.get, COLUMNS)) for record in _records(words))

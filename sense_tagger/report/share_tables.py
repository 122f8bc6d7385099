"""An estimate's tables as files: the rows of a spreadsheet, and LaTeX."""

import re
from collections.abc import Iterator, Sequence

from sense_tagger.corpus.metadata import printable
from sense_tagger.report.figures import NO_FIGURE, count, curly, with_limits
from sense_tagger.report.language_model_text import name_of
from sense_tagger.report.share_sentences import (
    Words,
    conditions,
    part_conditions,
    subject,
    trend_scope,
)
from sense_tagger.report.text_tables import (
    MODEL_MARK,
    TextTable,
    comparison_tables,
    sense_table,
    share_table,
)
from sense_tagger.report.uses import without_folders
from sense_tagger.statistics.intervals import Interval
from sense_tagger.statistics.shares.comparisons import between_words, families
from sense_tagger.statistics.shares.records import Basis, PartEstimate, WordEstimate, every_whole

COLUMNS = (
    *("word", "corpus", "part", "level", "name", "share", "low", "high"),
    *("per_million", "per_million_low", "per_million_high"),
    *("basis", "lines", "blind", "counted", "model_labelled", "less", "by", "conditions"),
)
_LATEX = {sign: rf"\{sign}" for sign in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    # At the start of a row, either would be taken as an option of the `\\` before it.
    "[": "{[}",
    "*": "{*}",
    NO_FIGURE: "--",
    MODEL_MARK: r"$\dagger$",
    "‘": "`",
    "’": "'",
}
# A tabular cannot break across pages, nor a cell across lines unless it has a width.
_ROWS_A_PAGE, _LONGEST_NAME = 36, 24
# Those that pdfLaTeX sets with no package.
_PLAIN_LETTERS = re.compile(r"[ -~¡-¨À-ÏÑ-Ýß-ïñ-ýÿŒœŠšŽžČčŁł“”—…]*")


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


def escape_latex(text: str) -> str:
    return printable(text).translate(str.maketrans(_LATEX))


def _figure(text: str) -> str:
    return re.sub(r"-(?=\d)", "$-$", text)


def _tabulars(table: TextTable, title: str, notes: Sequence[str]) -> Iterator[str]:
    """The title and notes are inside, so that the table cannot be copied without them."""
    longest = [max(map(len, column)) for column in zip(table.header, *table.rows, strict=True)]
    columns = "".join(
        "r" if place >= table.names else "l" if size <= _LONGEST_NAME else "p{11em}"
        for place, size in enumerate(longest)
    )
    # About as wide as the columns, of which a letter takes half an em.
    width = sum(min(size, _LONGEST_NAME) * 0.45 + 0.6 for size in longest)

    def across(text: str) -> str:
        spec = rf"@{{}}p{{{min(max(width, 20), 38):.0f}em}}@{{}}"
        cell = (
            rf"\multicolumn{{{len(longest)}}}{{{spec}}}{{\raggedright {escape_latex(curly(text))}}}"
        )
        return rf"{cell} \tabularnewline"

    def row(cells: Sequence[str]) -> str:
        texts = list(map(escape_latex, cells))
        return " & ".join([*texts[: table.names], *map(_figure, texts[table.names :])]) + r" \\"

    for start in range(0, len(table.rows), _ROWS_A_PAGE):
        yield r"{\footnotesize\setlength{\tabcolsep}{3pt}\renewcommand{\arraystretch}{1.2}\noindent"
        yield rf"\begin{{tabular}}{{@{{}}{columns}@{{}}}}"
        yield across(title + " (continued)" * bool(start))
        yield from (r"\hline", row(table.header), r"\hline")
        yield from map(row, table.rows[start : start + _ROWS_A_PAGE])
        yield r"\hline"
        yield from [across(" ".join(notes))] * bool(notes)
        yield from (r"\end{tabular}\par}", r"\bigskip", "")


def _latex_lines(family: Words) -> Iterator[str]:
    wholes = [part for word in family for part in word.wholes]
    shares = share_table(family)
    if by_model := sum(part.lines.model_labelled for part in wholes):
        shares.notes.append(f"For {count(by_model, 'line')}, the prediction is model-labelled.")
    for word, part in every_whole(family):
        if (check := part.documents) and check.over_documents:
            shares.notes.append(
                f"For other documents like those of {part.corpus}, '{word.word}' is {check.group} "
                f"in {with_limits(check.over_documents)}."
            )
    for table in (shares, sense_table(family), *comparison_tables(family)):
        if table.rows:
            title = " ".join([f"{table.title}: {subject(family)}.", *conditions(family)])
            yield from _tabulars(table, title, table.notes)


def share_latex(words: Words) -> str:
    """Tabulars for shares, senses, trends and differences, to `\\input`. They need no package."""
    lines = [line for family in families(words) for line in _latex_lines(family)]
    if not all(map(_PLAIN_LETTERS.fullmatch, lines)):
        lines.insert(0, "% Some letters here need XeLaTeX or LuaLaTeX, and a font that has them.")
    return "\n".join(lines)

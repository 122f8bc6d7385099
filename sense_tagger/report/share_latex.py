"""An estimate's tables in LaTeX, each as narrow as a column of a two-column paper."""

import math
import re
from collections.abc import Iterator, Sequence
from itertools import product

from sense_tagger.corpus.metadata import printable
from sense_tagger.report.figures import NO_FIGURE, count, curly, with_limits
from sense_tagger.report.share_sentences import Words, conditions, subject
from sense_tagger.report.text_tables import (
    MODEL_MARK,
    TextTable,
    comparison_tables,
    sense_table,
    share_table,
)
from sense_tagger.statistics.shares.comparisons import families
from sense_tagger.statistics.shares.records import every_whole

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
# In ems: a column of a two-column paper, and the space between a table's columns.
_COLUMN, _GAP = 26.8, 0.71
_WIDEST_COUNT, _NARROWEST_NAME, _NARROWEST_NOTE = 4, 5, 20
_NARROW, _WIDE = re.compile(r"[ .,:;()'fijlrt]"), re.compile(r"[A-Zmw%+&#-]|[^ -~]")
# A tabular cannot break across pages.
_LINES_A_PAGE = 36
# Those that pdfLaTeX sets with no package.
_PLAIN_LETTERS = re.compile(r"[ -~¡-¨À-ÏÑ-Ýß-ïñ-ýÿŒœŠšŽžČčŁł“”—…]*")


def escape_latex(text: str) -> str:
    return printable(text).translate(str.maketrans(_LATEX))


def _ems(text: str) -> float:
    """Roughly, in Computer Modern."""
    return 0.5 * len(text) - 0.18 * len(_NARROW.findall(text)) + 0.28 * len(_WIDE.findall(text))


def _widths(table: TextTable) -> tuple[list[float], float]:
    """By column; and the width at which names must wrap to leave room for a figure and counts."""
    columns = zip(table.header, *table.rows, strict=True)
    widths = [max(map(_ems, column)) for column in columns]
    names, figures = widths[: table.names], widths[table.names :]
    counts = sum(width + _GAP for width in figures if width < _WIDEST_COUNT)
    room, most = _COLUMN - _GAP * len(names) - max(figures, default=0) - counts, _COLUMN
    while most > _NARROWEST_NAME and sum(min(each, most) for each in names) > room:
        most -= 0.5
    return widths, most


def _fitting(widths: Sequence[float], names: int) -> list[list[int]]:
    """Sets of columns that fit side by side. Each has the names; counts go with the first."""
    sets = [list(range(min(names + 1, len(widths))))]
    for column in sorted(range(names + 1, len(widths)), key=lambda n: widths[n] >= _WIDEST_COUNT):
        fits = (x for x in sets if sum(widths[n] + _GAP for n in x) + widths[column] <= _COLUMN)
        if own := next(fits, None):
            own.append(column)
        else:
            sets.append([*range(names), column])
    return list(map(sorted, sets))


def _tabulars(table: TextTable, title: str) -> Iterator[str]:
    """The title and notes are inside, so that the table cannot be copied without them."""
    widths, most = _widths(table)
    wraps = {n for n in range(table.names) if widths[n] > most}
    widths = [most if n in wraps else width for n, width in enumerate(widths)]
    tallest = max((_ems(row[n]) / most for row in table.rows for n in wraps), default=1)
    step = max(_LINES_A_PAGE // math.ceil(tallest), 1)

    def cell(row: Sequence[str], column: int) -> str:
        text = escape_latex(row[column])
        if column >= table.names:
            return re.sub(r"-(?=\d)", "$-$", text)
        return (
            rf"\parbox[t]{{{most:g}em}}{{\raggedright {text}\strut}}" if column in wraps else text
        )

    def across(text: str, columns: Sequence[int]) -> str:
        width = min(max(sum(widths[n] for n in columns), _NARROWEST_NOTE), _COLUMN)
        spec, text = rf"@{{}}p{{{width:.1f}em}}@{{}}", escape_latex(curly(text))
        return rf"\multicolumn{{{len(columns)}}}{{{spec}}}{{\raggedright {text}}} \tabularnewline"

    starts = range(0, len(table.rows), step)
    for number, (columns, start) in enumerate(product(_fitting(widths, table.names), starts)):
        shown = (table.header, *table.rows[start : start + step])
        header, *rows = (" & ".join(cell(row, n) for n in columns) + r" \\" for row in shown)
        kinds = "".join("l" if n < table.names else "r" for n in columns)
        yield r"{\footnotesize\setlength{\tabcolsep}{3pt}\renewcommand{\arraystretch}{1.2}\noindent"
        yield rf"\begin{{tabular}}{{@{{}}{kinds}@{{}}}}"
        yield across(title + " (continued)" * bool(number), columns)
        yield from (r"\hline", header, r"\hline", *rows, r"\hline")
        yield from [across(" ".join(table.notes), columns)] * bool(table.notes)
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
            yield from _tabulars(table, title)


def share_latex(words: Words) -> str:
    """Tabulars for shares, senses, trends and differences, to `\\input`. They need no package."""
    lines = [line for family in families(words) for line in _latex_lines(family)]
    if not all(map(_PLAIN_LETTERS.fullmatch, lines)):
        lines.insert(0, "% Some letters here need XeLaTeX or LuaLaTeX, and a font that has them.")
    return "\n".join(lines)

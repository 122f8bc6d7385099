"""Shares as text: on the page, as rows of a spreadsheet, and as LaTeX."""

from collections.abc import Iterator, Sequence

from sense_tagger.corpus.metadata import printable
from sense_tagger.report.figures import (
    NO_FIGURE,
    rate_text,
    share_text,
)
from sense_tagger.report.uses import without_folders
from sense_tagger.statistics.intervals import Interval
from sense_tagger.statistics.shares.records import Basis, PartEstimate, WordEstimate

COLUMNS = (
    *("word", "corpus", "part", "level", "name", "share", "low", "high"),
    *("per_million", "per_million_low", "per_million_high"),
    *("basis", "lines", "blind", "counted", "model_labelled"),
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
}


def basis_text(part: PartEstimate) -> str:
    if part.basis == Basis.MODEL:
        return "model's count" if part.model else "no model, no blind line"
    if part.basis == Basis.COUNT:
        return "count of labels"
    return "preliminary estimate" if part.preliminary else "estimate"


def _numbers(found: Interval | None, digits: int) -> list[float | None]:
    limits = (found.value, found.low, found.high) if found else (None,) * 3
    return [None if each is None else round(each, digits) for each in limits]


def share_rows(words: Sequence[WordEstimate]) -> Iterator[tuple[object, ...]]:
    """Under COLUMNS. Shares are fractions."""
    for word in words:
        for part in word.parts:
            lines, value = part.lines, part.part and without_folders(part.part)
            sizes = (lines.total, lines.blind, lines.counted, lines.model_labelled)
            levels = {"group": part.groups, "group without contested": part.without_contested}
            for level, shares in (levels | {"sense": part.senses}).items():
                for each in shares:
                    figures = (*_numbers(each.share, 4), *_numbers(each.per_million, 1))
                    names = (word.word, part.corpus, value, level, each.name)
                    yield (*names, *figures, basis_text(part), *sizes)


def escape_latex(text: str) -> str:
    return printable(text).translate(str.maketrans(_LATEX))


def _tabular(word: WordEstimate) -> Iterator[str]:
    columns = [("Corpus", "l"), ("Group", "l"), ("Share (95% interval)", "r")]
    columns += [("Without contested", "r"), ("Per million words", "r"), ("Basis", "l")]
    rows = []
    for part in word.parts:
        plain = {each.name: each for each in part.without_contested}
        basis = basis_text(part) + (", model-labelled" if part.lines.model_labelled else "")
        for place, each in enumerate(part.groups):
            figures = (share_text(each), share_text(plain.get(each.name)), rate_text(each))
            rows.append(
                (
                    "" if place else without_folders(part.name),
                    each.name,
                    *figures,
                    "" if place else basis,
                )
            )
    used = [n for n in range(len(columns)) if n < 3 or any(row[n] != NO_FIGURE for row in rows)]
    header, *body = (
        " & ".join(escape_latex(row[n]).replace(NO_FIGURE, "--") for n in used) + r" \\"
        for row in ([name for name, _ in columns], *rows)
    )
    yield rf"% Shares of '{printable(word.word)}'"
    yield rf"\begin{{tabular}}{{{''.join(columns[n][1] for n in used)}}}"
    yield from (r"\hline", header, r"\hline", *body, r"\hline", r"\end{tabular}", "")


def share_latex(words: Sequence[WordEstimate]) -> str:
    """A tabular for each word. It needs no package."""
    return "\n".join(row for word in words for row in _tabular(word))

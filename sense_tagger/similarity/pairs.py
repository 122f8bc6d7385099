"""Tables of pairs: which column is which, and what each row asks."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from sense_tagger.corpus.columns import find_column, told_columns
from sense_tagger.errors import SenseTaggerError
from sense_tagger.similarity.uses import Use, find_use
from sense_tagger.tables.header import names_numbers
from sense_tagger.tables.table import Table, column_key, read_table, yes_or_no

_MAX_CHARACTERS = 5_000
_TEXTS, _CONTEXTS = ("first", "second"), ("first_context", "second_context")
_ROLES = (*_TEXTS, *_CONTEXTS, "label")
_TEXT_COLUMN = re.compile(
    r"(s|sent|sentence|text|phrase|word|term|question)[12ab]|a|b"
    r"|first|second|source|target|premise|hypothesis|original|paraphrase"
)
_LABEL_COLUMNS = ("label", "gold")


@dataclass(frozen=True)
class Pair:
    """Two texts; or two words or phrases, each with its use in a sentence."""

    first: str
    second: str
    uses: tuple[Use, Use] | None = None


def make_pairs(
    pairs: Sequence[tuple[str, str]], contexts: Sequence[tuple[str, str]] | None
) -> list[Pair]:
    if any(isinstance(pair, str) or len(pair) != 2 for pair in pairs):
        raise SenseTaggerError("Each pair is two texts; give a list such as [('car', 'bus')].")
    if contexts is None:
        return [make_pair(first, second) for first, second in pairs]
    if len(contexts) != len(pairs):
        raise SenseTaggerError("Pairs and contexts differ in number; give one context a pair.")
    return [make_pair(*pair, context) for pair, context in zip(pairs, contexts, strict=True)]


def make_pair(first: str, second: str, context: tuple[str, str] | None = None) -> Pair:
    for text in (first, second, *(context or ())):
        if not isinstance(text, str) or not text.strip():
            raise SenseTaggerError(f"{text!r} is no text to compare; give at least one word.")
        if len(text) > _MAX_CHARACTERS:
            raise SenseTaggerError(
                f"The text that begins {text[:40]!r} is over the limit of {_MAX_CHARACTERS:,} "
                "characters; compare it sentence by sentence."
            )
        if re.search("[\ud800-\udfff]", text):
            raise SenseTaggerError(f"{text[:40]!r} is not valid Unicode; give the text as UTF-8.")
    if context is None:
        return Pair(first, second)
    if isinstance(context, str) or len(context) != 2:
        raise SenseTaggerError("A context is two sentences; give one for each word or phrase.")
    return Pair(first, second, (find_use(first, context[0]), find_use(second, context[1])))


@dataclass(frozen=True)
class PairsTable:
    table: Table
    # By the row's number. A row that lacks a text has no pair.
    pairs: dict[int, Pair]
    label_column: int

    def labels(self) -> list[bool]:
        """The label of each pair."""
        labels = []
        for number, cells in self.table.rows:
            if number in self.pairs:
                cell = cells[self.label_column] if self.label_column < len(cells) else ""
                if (label := yes_or_no(cell)) is None:
                    raise SenseTaggerError(
                        f"Row {number} of {self.table.name} has {cell[:40]!r} as its label; use 1 "
                        "or 0, yes or no, true or false, or name the column: --columns label=NAME."
                    )
                labels.append(label)
        return labels


def read_pairs(
    path: Path | str,
    columns: str | None = None,
    header: bool | None = None,
    encoding: str | None = None,
    labelled: bool = False,
) -> PairsTable:
    """`columns` is such as 'first=2,second=Reply'. Without `header`, the first row decides."""
    chosen = _chosen_columns(columns)
    if not labelled:
        chosen.pop("label", None)
    table = read_table(path, encoding, header=bool(header))
    named = not all(column.isdecimal() for column in chosen.values())
    if header is None and table.header is None and (named or _begins_with_names(table)):
        table = read_table(path, encoding, header=True)
    if not table.rows or len(table.columns) < 2:
        raise SenseTaggerError(f"{path} holds no pairs; give it two columns of texts.")
    places = _default_places(table)
    for role, name in chosen.items():
        places[role] = table.columns.index(find_column(table, name, "first=2,second=3"))
    roles = [role for role in (*_TEXTS, *_CONTEXTS) if role in places]
    pairs = {}
    for number, cells in table.rows:
        texts = [cells[places[role]] for role in roles]
        if all(text.strip() for text in texts):
            context = (texts[2], texts[3]) if texts[2:] else None
            try:
                pairs[number] = make_pair(texts[0], texts[1], context)
            except SenseTaggerError as error:
                raise SenseTaggerError(f"Row {number} of {path}: {error}") from None
    if not pairs:
        raise SenseTaggerError(f"No row of {path} has both texts; say where they are: --columns.")
    return PairsTable(table, pairs, places.get("label", max(places.values()) + 1))


def _chosen_columns(columns: str | None) -> dict[str, str]:
    example = f"--columns ROLE=COLUMN, where ROLE is one of {', '.join(_ROLES)}"
    chosen = told_columns(columns, _ROLES, example)
    if len(chosen.keys() & _CONTEXTS) == 1:
        raise SenseTaggerError(f"Each text needs its sentence; name {' and '.join(_CONTEXTS)}.")
    return chosen


def _begins_with_names(table: Table) -> bool:
    """Whether the first row has usual column names, or a word above a column of numbers."""
    rows = [row.cells for row in table.rows]
    keys = list(map(column_key, rows[0])) if rows[1:] else []
    texts = sum(bool(_TEXT_COLUMN.fullmatch(key)) for key in keys)
    return texts >= 2 or not set(keys[2:]).isdisjoint(_LABEL_COLUMNS) or names_numbers(rows)


def _default_places(table: Table) -> dict[str, int]:
    """The first two columns, after any column of ids, and a column named as labels are."""
    keys = list(map(column_key, table.columns))
    start = int(len(keys) > 2 and keys[0] in ("id", "idx", "index", "pairid"))
    places = {"first": start, "second": start + 1}
    if labels := [place for place, key in enumerate(keys) if key in _LABEL_COLUMNS]:
        places["label"] = labels[0]
    return places

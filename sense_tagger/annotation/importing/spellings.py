"""Read the names in a table as the workspace, or the table's own first row, spells them."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from sense_tagger.annotation.importing.decisions import is_exported
from sense_tagger.corpus.rows import TableRow, name_key
from sense_tagger.tables.table import DROP_DOWN
from sense_tagger.words import Word


class Annotators:
    """One person is one annotator, as "Anna" or "anna"."""

    def __init__(self, known: Iterable[str]) -> None:
        self._known = list(known)
        self._spellings = {name_key(name): name for name in reversed(self._known)}

    def spelling(self, name: str) -> str:
        return name if name in self._known else self._spellings.setdefault(name_key(name), name)

    def respelt(self, row: TableRow) -> TableRow:
        # An export is a history, which must come back as it was.
        if not row["annotator"] or is_exported(row):
            return row
        return replace(row, fields={**row.fields, "annotator": self.spelling(row["annotator"])})


def with_names_like_missing_values(
    row: TableRow, words: Sequence[Word], wanted: str | None
) -> TableRow:
    """A word may really have a sense called "None", and an export has no missing sense."""
    if not row.missing:
        return row
    name = (wanted or row["word"]).lower()
    called = {n for word in words if name in ("", word.name.lower()) for n in word.senses_called}
    meant = {
        field: cell
        for field, cell in row.missing.items()
        if (field in ("sense", "group", DROP_DOWN) and cell in called)
        or (field in ("sense", "annotator") and is_exported(row))
    }
    return replace(row, fields={**row.fields, **meant})

"""What is known of each line under a field's name: an author, a table's cell, a period."""

from collections import Counter
from collections.abc import Iterator, Mapping
from functools import cache

from sense_tagger.corpus.metadata import DATE_FIELDS, year_of
from sense_tagger.errors import SenseTaggerError
from sense_tagger.lines import GRAMMAR_FIELDS
from sense_tagger.statistics.shares.evidence import Evidence, LineFacts
from sense_tagger.statistics.shares.periods import YEARS_IN, Period, field_and_length
from sense_tagger.tables.table import column_key

_DOCUMENT_FIELDS = ("doc", "document")
# Where a year is looked for, in this order.
DATED_BY = (*DATE_FIELDS, "decade", "century")


def _field_names(evidence: Evidence) -> Counter[str]:
    described = [
        *(document.meta for document in evidence.documents.values()),
        *evidence.cells.values(),
    ]
    return Counter(name for each in described for name, value in each.items() if value.strip())


def field_keys(evidence: Evidence) -> set[str]:
    """Every field that the corpus answers to, as `column_key` has it."""
    keys = {*map(column_key, _field_names(evidence)), *_DOCUMENT_FIELDS}
    return keys | YEARS_IN.keys() if keys.intersection(DATED_BY) else keys


_key = cache(column_key)


def _found(values: Mapping[str, str], *keys: str) -> Iterator[str]:
    return (v.strip() for key in keys for name, v in values.items() if _key(name) == key)


class Field:
    """A document's metadata comes first, then a row's own cells. Dates become their periods."""

    def __init__(self, evidence: Evidence, name: str) -> None:
        name, length = field_and_length(name)
        key = column_key(name)
        self._evidence, self._is_document = evidence, key in _DOCUMENT_FIELDS
        self._described = {
            doc: {key: doc} if self._is_document else document.meta
            for doc, document in evidence.documents.items()
        }
        # By value, where the values are periods; and by line id, the year of each that has one.
        self.periods: dict[str, Period] = {}
        self.years: dict[str, int] = {}
        self._with_cells = [row for row in evidence.rows if row.id in evidence.cells]
        self._read_values(key)
        # A column of the user's that is called "century" and says "19th" is a field like any other.
        if length and not (YEARS_IN.get(key) == length > 1 and self._has_no_years()):
            self._read_dates(DATED_BY if key in YEARS_IN else (key,), length)
            if not self.periods and not (self.values and length == YEARS_IN.get(key)):
                raise SenseTaggerError(self._no_dates(name))
        if not self.values:
            own = [name for name, _ in _field_names(evidence).most_common(12)]
            own += list(YEARS_IN) * ("year" in field_keys(evidence))
            raise SenseTaggerError(
                f"{evidence.corpus} has no field '{name}'; choose from "
                f"{', '.join(dict.fromkeys(['doc', *own, *GRAMMAR_FIELDS]))}."
            )

    @property
    def values(self) -> set[str]:
        return {*self.of_document.values(), *self.of_line.values()} - {""}

    def _has_no_years(self) -> bool:
        return bool(values := self.values) and not any(map(year_of, values))

    def _cells(self, row: LineFacts) -> Mapping[str, str]:
        return self._evidence.cells[row.id]

    def _read_values(self, key: str) -> None:
        self.of_document = {d: next(_found(meta, key), "") for d, meta in self._described.items()}
        self.of_line = {
            row.id: cell
            for row in self._with_cells
            if not self.of_document[row.doc] and (cell := next(_found(self._cells(row), key), ""))
        }

    def _read_dates(self, keys: tuple[str, ...], length: int) -> None:
        """Rows of one document may differ in date, so here a row's own cells come first."""
        read = cache(year_of)

        def year_in(values: Mapping[str, str]) -> int | None:
            return next(filter(None, map(read, _found(values, *keys))), None)

        @cache
        def named(year: int | None, written: str) -> str:
            if year is None:
                # Among single years, "n.d." is a value too.
                return written * (length == 1)
            period = Period.around(year, length)
            self.periods[str(period)] = period
            return str(period)

        years = {doc: year_in(meta) for doc, meta in self._described.items()}
        of_document, of_line = {d: named(y, self.of_document[d]) for d, y in years.items()}, {}
        self.years = {row.id: year for row in self._evidence.rows if (year := years[row.doc])}
        for row in self._with_cells:
            if year := year_in(self._cells(row)) or years[row.doc]:
                self.years[row.id] = year
            if (value := named(year, self.of(row))) != of_document[row.doc]:
                of_line[row.id] = value
        if self.periods:
            self.of_document, self.of_line = of_document, of_line

    def _no_dates(self, name: str) -> str:
        if self.values:
            return (
                f"No {name} in {self._evidence.corpus} gives a year, such as "
                f"'{min(self.values)[:40]}'; write each with its year in full, as in 1851-03-12."
            )
        return (
            f"{self._evidence.corpus} has no dates under '{name}'; give it a column 'year' or "
            "'date', for a folder in its metadata.csv. Where another field holds the year, name "
            "that: --by doc:10 reads it from the documents' names."
        )

    def of(self, row: LineFacts) -> str:
        return self.of_line.get(row.id) or self.of_document[row.doc]

    def labels(self) -> dict[str, str]:
        """What to call each value. A document goes by its title, and by its key too if need be."""
        if self.periods or not self._is_document:
            return {value: value for value in self.values}
        titles = {d: each.meta.get("title", d) for d, each in self._evidence.documents.items()}
        uses = Counter(titles.values())
        return {d: title if uses[title] == 1 else f"{title} ({d})" for d, title in titles.items()}

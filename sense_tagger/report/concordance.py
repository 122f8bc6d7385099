"""A concordance as the page's script takes it, and the links that lead from figures to it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any
from urllib.parse import urlencode

from sense_tagger.model.windows import plain_spelling
from sense_tagger.report.tokens import search_data
from sense_tagger.report.uses import SOURCES, CorpusUses, Shown, Use, in_order, without_folders
from sense_tagger.statistics.shares.parts import NO_VALUE
from sense_tagger.tables.table import column_key
from sense_tagger.words import Word

# Characters of context to each side. A long concordance gets fewer, to keep the file small.
_CONTEXT, _SHORT_CONTEXT, _LONG_FROM = 160, 60, 20_000
# The fields that have a filter of their own, with its label.
_FIELDS = {
    "author": "Author",
    "document": "Document",
    "form": "Form",
    "pos": "Part of speech",
    "construction": "Construction",
    "object": "Object",
    "negated": "Negated",
}
# The field of `--by`, if it is none of those.
PART = "part"
_YES, _NO = "yes", "no"


@dataclass(frozen=True)
class Selection:
    """The lines behind a figure, where no filter could pick them out."""

    name: str
    corpus: str
    # By line id, what to say beside the line, if anything.
    lines: Mapping[str, str]


@dataclass(frozen=True)
class Column:
    """What each line has for a filter: each distinct value once, and each row's place in them."""

    label: str
    names: list[str]
    # Empty where all the rows are alike.
    codes: list[int] = field(default_factory=list)
    # Its filter appears only once a link has set it.
    on_demand: bool = False


def _column(
    label: str, values: Sequence[str], order: Iterable[str] = (), on_demand: bool = False
) -> Column:
    found = set(values)
    alphabet = sorted(found, key=lambda name: (name == NO_VALUE, name.casefold(), name))
    names = [name for name in dict.fromkeys([*order, *alphabet]) if name in found]
    places = {name: place for place, name in enumerate(names)}
    codes = [places[value] for value in values] if len(names) > 1 else []
    return Column(label, names, codes, on_demand)


@dataclass(frozen=True)
class Concordance:
    """Of one word. It has nothing of a corpus whose lines are withheld."""

    word: Word
    corpora: Sequence[CorpusUses]
    # What the parts of the corpora are, such as "author" or "period".
    by: str = ""
    selections: Sequence[Selection] = ()

    @cached_property
    def _open(self) -> dict[str, CorpusUses]:
        return {each.corpus: each for each in self.corpora if each.shown == Shown.LINES}

    @cached_property
    def _rows(self) -> list[tuple[CorpusUses, Use]]:
        return [(each, use) for each in self._open.values() for use in each.uses]

    @cached_property
    def row_of(self) -> dict[tuple[str, str], int]:
        """By corpus and line id."""
        return {(each.corpus, use.line.id): row for row, (each, use) in enumerate(self._rows)}

    @cached_property
    def _by_filter(self) -> str:
        name = column_key(self.by)
        return name if name in _FIELDS else PART

    def _values(self, name: str) -> list[str]:
        """A field of the line itself, else of its document."""
        found = []
        for each in self._open.values():
            own = (name == self._by_filter and each.parts) or each.fields.get(name, {})
            of_document = {key: getattr(x, name, "") for key, x in each.citations.items()}
            values = (own.get(x.line.id) or of_document.get(x.line.doc) for x in each.uses)
            found += [value or NO_VALUE for value in values]
        return found

    def _field_columns(self) -> Iterator[tuple[str, Column]]:
        given = {"author", "document", *(name for x in self._open.values() for name in x.fields)}
        if self.by and self._by_filter == PART:
            # Periods come in their own order, which is not always the alphabet's.
            order = (value for each in self._open.values() for value in each.parts.values())
            yield PART, _column(self.by[0].upper() + self.by[1:], self._values(PART), order)
        for name, label in _FIELDS.items():
            if name in given or name == self._by_filter:
                yield name, _column(label, self._values(name))

    @cached_property
    def columns(self) -> dict[str, Column]:
        """By the name of their filter, in the order of the page."""
        word, rows = self.word, self._rows
        groups, senses = [use.group for _, use in rows], [use.sense for _, use in rows]
        contested = {sense.name for sense in word.senses if sense.contested}

        def flag(label: str, truths: Iterable[bool], on_demand: bool = True) -> Column:
            return _column(label, [_YES if x else _NO for x in truths], [_YES], on_demand)

        # Where each group is one sense, two filters would say the same.
        group = _column("Group", groups, in_order(word, "group", groups), groups == senses)
        return {
            "corpus": _column("Corpus", [each.corpus for each, _ in rows], self._open),
            "group": group,
            "sense": _column("Sense", senses, in_order(word, "sense", senses)),
            "source": _column("Sense was", [SOURCES[x.source] for _, x in rows], SOURCES.values()),
            "blind": flag("Blind", (x.line.id in each.blind for each, x in rows), False),
            **dict(self._field_columns()),
            "contested": flag("Contested sense", (sense in contested for sense in senses)),
            "learned": flag("Learned by the model", (x.line.id in c.learned for c, x in rows)),
        }

    @cached_property
    def selected(self) -> dict[str, list[tuple[int, str]]]:
        """By each selection's name, its rows and their remarks. `--where` may leave it none."""
        found = {
            each.name: [
                (self.row_of[each.corpus, line], remark)
                for line, remark in each.lines.items()
                if (each.corpus, line) in self.row_of
            ]
            for each in self.selections
        }
        return {name: rows for name, rows in found.items() if rows}

    def link(
        self,
        corpus: str | None = None,
        part: str | None = None,
        only: Selection | None = None,
        search: str | None = None,
        sort: str | None = None,
        **filters: str | None,
    ) -> str | None:
        """To these lines; None if the page has none such. `part` is a part's label."""
        if not self._rows or (only and only.name not in self.selected):
            return None
        if part is not None:
            filters[self._by_filter] = without_folders(part)
        asked = {name: x for name, x in {"corpus": corpus, **filters}.items() if x is not None}
        if any(value not in self.columns[name].names for name, value in asked.items()):
            return None
        narrowing = {name: value for name, value in asked.items() if self.columns[name].codes}
        others = {"only": only and only.name, "search": search, "sort": sort}
        wanted = narrowing | {name: value for name, value in others.items() if value}
        return "#" + urlencode({"word": self.word.name, **wanted})

    def data(self) -> dict[str, Any] | None:
        """In columns. None if every corpus's lines are withheld."""
        if not (rows := self._rows):
            return None
        reach = _CONTEXT if len(rows) < _LONG_FROM else _SHORT_CONTEXT
        left, target, right = zip(*(x.line.excerpt(reach, reach) for _, x in rows), strict=True)
        years = self._values("year")
        in_time = sorted((x for x in set(years) if x.removeprefix("-").isdecimal()), key=int)
        columns = self.columns | {"year": _column("Year", years, in_time)}
        forms = {plain_spelling(form).lower() for form in {*target, *self.word.forms}}
        return {
            "word": self.word.name,
            "left": left,
            "target": target,
            "right": right,
            "none": NO_VALUE,
            "columns": {name: vars(column) for name, column in columns.items()},
            "selections": list(self.selected.items()),
            "search": search_data([*left, *set(target), *right]) | {"forms": sorted(forms)},
        }

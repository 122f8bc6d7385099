"""Choose and divide a corpus's lines by what is known of their documents."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from sense_tagger.arguments import as_list, split_pair
from sense_tagger.errors import SenseTaggerError
from sense_tagger.statistics.shares.evidence import Evidence, LineFacts
from sense_tagger.tables.table import column_key

MOST_PARTS = 300
NO_VALUE = "(none)"
_DOCUMENT_FIELDS = ("doc", "document")


@dataclass(frozen=True)
class Query:
    """What the user asks of the lines."""

    by: str | None = None
    # Each is FIELD=VALUE or FIELD!=VALUE.
    where: Sequence[str] = ()
    regroup: Mapping[str, str] = field(default_factory=dict)
    # Whether footnotes and editors' matter count.
    notes: bool = True
    # In points.
    margin: float = 5.0
    # Whether to give each document's share, and an interval for other documents like them.
    documents: bool = False
    over_documents: bool = False

    def __post_init__(self) -> None:
        if not 0.1 <= self.margin <= 50:
            raise SenseTaggerError(
                f"A margin of {self.margin:g} points is out of range; give 0.1 to 50, as in "
                "--margin 5."
            )

    def changed(
        self,
        *,
        where: Sequence[str] | str | None = None,
        regroup: Mapping[str, str] | Sequence[str] | str | None = None,
        **others: Any,
    ) -> "Query":
        """With options as a user gives them. One that is None stays as it is."""
        if regroup is not None and not isinstance(regroup, Mapping):
            regroup = dict(split_pair(x, "--regroup imagine=perceptual") for x in as_list(regroup))
        others.update(where=None if where is None else as_list(where), regroup=regroup)
        return replace(self, **{name: value for name, value in others.items() if value is not None})

    @property
    def conditions(self) -> list[tuple[str, bool, str]]:
        """Each one's field, whether it keeps or drops what matches, and its value."""
        pairs = (split_pair(text, "--where author=James") for text in self.where)
        return [(name.rstrip("! "), not name.endswith("!"), value) for name, value in pairs]

    @property
    def fields(self) -> set[str]:
        names = [name for name, _, _ in self.conditions] + ([self.by] if self.by else [])
        return set(map(column_key, names))


@dataclass(frozen=True)
class Part:
    # The value of `by`; None for all the lines chosen.
    value: str | None
    rows: list[LineFacts]
    words: int | None


def matching(wanted: str, values: Collection[str], people: bool = False) -> set[str]:
    """Numbers in a range; else, in any case, the value itself, or whole words, or any part.

    Among people a surname comes first, so that "James" is William James and not James Sully.
    """
    if (span := re.fullmatch(r"(\d+)-(\d+)", wanted)) and wanted not in values:
        return {v for v in values if v.isdecimal() and int(span[1]) <= int(v) <= int(span[2])}
    text = re.escape(wanted.casefold())
    surname = [rf"^{text},|^[^,]*(?<!\w){text}$"] if people else []
    for pattern in (f"^{text}$", *surname, rf"(?<!\w){text}(?!\w)", text):
        if found := {value for value in values if re.search(pattern, value.casefold())}:
            return found
    return set()


def _field_names(evidence: Evidence) -> Counter[str]:
    described = [
        *(document.meta for document in evidence.documents.values()),
        *evidence.cells.values(),
    ]
    return Counter(name for each in described for name, value in each.items() if value.strip())


def fields_elsewhere(evidence: Evidence, corpora: Sequence[Evidence], query: Query) -> set[str]:
    """The fields asked about that this corpus lacks and another has, such as a table's authors."""
    if len(corpora) == 1 or not query.fields:
        return set()
    own, *others = (set(map(column_key, _field_names(each))) for each in (evidence, *corpora))
    return (query.fields & set().union(*others)) - own - set(_DOCUMENT_FIELDS)


class _Field:
    """A document's metadata comes first, then a row's own cells."""

    def __init__(self, evidence: Evidence, name: str) -> None:
        key = column_key(name)
        self.of_document = {
            doc: doc if key in _DOCUMENT_FIELDS else self._find(document.meta, key)
            for doc, document in evidence.documents.items()
        }
        self.of_line = {
            row.id: cell
            for row in evidence.rows
            if not self.of_document[row.doc]
            and (cell := self._find(evidence.cells.get(row.id, {}), key))
        }
        self.values = {*self.of_document.values(), *self.of_line.values()} - {""}
        if not self.values:
            names = _field_names(evidence)
            raise SenseTaggerError(
                f"{evidence.corpus} has no field '{name}'; choose from "
                f"{', '.join(['doc', *(name for name, _ in names.most_common(12))])}."
            )

    @staticmethod
    def _find(values: Mapping[str, str], key: str) -> str:
        return next((v.strip() for name, v in values.items() if column_key(name) == key), "")

    def of(self, row: LineFacts) -> str:
        return self.of_line.get(row.id) or self.of_document[row.doc]


def choose(
    evidence: Evidence, query: Query, ignored: Collection[str] = ()
) -> tuple[list[Part], list[str]]:
    """All the lines chosen, then their parts; and what each condition matched."""
    rows = [row for row in evidence.rows if query.notes or not row.in_note]
    documents, by_line = set(evidence.documents), False
    matched = (
        [] if query.notes else [f"Lines in notes left out: {len(evidence.rows) - len(rows):,}."]
    )
    wanted = defaultdict(list)
    for name, keeps, value in query.conditions:
        wanted[name.lower(), keeps].append(value)
    for (name, keeps), values in wanted.items():
        if column_key(name) in ignored:
            matched.append(f"It has no {name}, so none of its lines is left out by that.")
            continue
        known = _Field(evidence, name)
        found: set[str] = set()
        for value in values:
            if not (matches := matching(value, known.values, name == "author")):
                raise SenseTaggerError(
                    f"No {name} in {evidence.corpus} matches '{value}'; it has, among others, "
                    f"{'; '.join(each[:40] for each in sorted(known.values)[:10])}."
                )
            found |= matches
        rows = [row for row in rows if (known.of(row) in found) == keeps]
        documents = {doc for doc in documents if (known.of_document[doc] in found) == keeps}
        by_line |= bool(known.of_line)
        shown = "; ".join(sorted(found)[:8]) + (" and others" if len(found) > 8 else "")
        matched.append(f"{'Only' if keeps else 'Without'} {name}: {shown}.")

    def words(keys: Collection[str]) -> int | None:
        sizes = [evidence.documents[key].words for key in keys]
        return None if by_line or None in sizes else sum(filter(None, sizes))

    parts = [Part(None, rows, words(documents))]
    if query.by and column_key(query.by) not in ignored:
        known = _Field(evidence, query.by)
        by_line |= bool(known.of_line)
        divided = defaultdict(list)
        for row in rows:
            divided[known.of(row)].append(row)
        if len(divided) > MOST_PARTS:
            raise SenseTaggerError(
                f"{evidence.corpus} has {len(divided):,} values of {query.by}, and the limit is "
                f"{MOST_PARTS}; choose another field, or narrow it with --where."
            )
        for value, own in sorted(divided.items()):
            keys = [doc for doc in documents if known.of_document[doc] == value]
            parts.append(Part(value or NO_VALUE, own, words(keys)))
    return parts, matched

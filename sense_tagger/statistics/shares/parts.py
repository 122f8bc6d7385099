"""Choose and divide a corpus's lines by what is known of their documents."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from sense_tagger.arguments import as_list, split_pair
from sense_tagger.corpus.metadata import year_of
from sense_tagger.errors import SenseTaggerError
from sense_tagger.lines import GRAMMAR_FIELDS
from sense_tagger.statistics.shares.evidence import Evidence, LineFacts
from sense_tagger.statistics.shares.fields import Field, field_keys
from sense_tagger.statistics.shares.periods import Period, field_and_length
from sense_tagger.tables.table import column_key

MOST_PARTS = 300
NO_VALUE = "(none)"
# A verb has a thousand objects. All but the commonest make one part.
_MOST_OBJECTS, OTHERS = 15, "(others)"
_MOST_NAMED = 8


def _field_key(name: str) -> str:
    return column_key(field_and_length(name)[0])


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
    # The group of interest, if the user names it.
    group: str | None = None

    def __post_init__(self) -> None:
        if not 0.1 <= self.margin <= 50:
            raise SenseTaggerError(
                f"A margin of {self.margin:g} points is out of range; give 0.1 to 50, as in "
                "--margin 5."
            )
        field_and_length(self.by or "")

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
        return set(map(_field_key, names))


@dataclass(frozen=True)
class Part:
    # The value of `by`; None for all the lines chosen.
    value: str | None
    rows: list[LineFacts]
    words: int | None
    # What readers are shown for the value.
    label: str | None = None
    period: Period | None = None
    # With periods, the whole has the year of each line that has one, by its id.
    years: Mapping[str, int] = field(default_factory=dict)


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


def fields_elsewhere(evidence: Evidence, corpora: Sequence[Evidence], query: Query) -> set[str]:
    """The fields asked about that this corpus lacks and another has, such as a table's authors."""
    if len(corpora) == 1 or not query.fields:
        return set()
    return (query.fields & set().union(*map(field_keys, corpora))) - field_keys(evidence)


def _years_named(wanted: str) -> Period | None:
    if span := re.fullmatch(r"(\d+)\s?[-–]\s?(\d+)", wanted):
        return Period(int(span[1]), int(span[2]))
    if year := year_of(wanted):
        return Period(year, year + 9 * bool(re.fullmatch(r"\d+0'?s", wanted)))
    return None


def _values_matching(wanted: str, known: Field, name: str) -> set[str]:
    if known.periods and (years := _years_named(wanted)):
        return {v for v, period in known.periods.items() if period in years or years in period}
    labels = {v: label for v, label in known.labels().items() if v not in known.periods}
    if found := matching(wanted, labels, name == "author"):
        return found
    titles = matching(wanted, labels.values())
    return {value for value, label in labels.items() if label in titles}


def _matched(wanted: str, found: set[str], known: Field) -> str:
    """Few values are named. Many go by what was asked, as a part of their list would mislead."""
    if periods := [known.periods[value] for value in found if value in known.periods]:
        # A span of years goes by what was asked, whether or not its first and last have texts.
        asked = periods[0].years == 1 and _years_named(wanted)
        return str(asked or Period(min(periods).first, max(periods).last))
    if len(found) > _MOST_NAMED:
        return f"the {len(found):,} that match '{wanted}'"
    return "; ".join(sorted(map(known.labels().__getitem__, found)))


def _divided(rows: Sequence[LineFacts], known: Field, key: str) -> dict[str, list[LineFacts]]:
    """In the order of time, of the alphabet, or of size for grammar. No value comes last."""
    divided, labels = defaultdict(list), known.labels()
    for row in rows:
        divided[known.of(row)].append(row)
    order = sorted(divided.keys() & known.periods.keys(), key=known.periods.__getitem__)
    order += sorted(divided.keys() - {"", *order}, key=labels.__getitem__)
    if key in GRAMMAR_FIELDS:
        order.sort(key=lambda value: -len(divided[value]))
    if key == "object" and len(order) > _MOST_OBJECTS + 1:
        divided[OTHERS] = [row for value in order[_MOST_OBJECTS:] for row in divided[value]]
        order[_MOST_OBJECTS:] = [OTHERS]
    return {value: divided[value] for value in (*order, "") if value in divided}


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
        if _field_key(name) in ignored:
            matched.append(f"It has no {name}, so none of its lines is left out by that.")
            continue
        known, found, shown = Field(evidence, name), set[str](), []
        for value in values:
            if not (matches := _values_matching(value, known, name)):
                some = sorted(known.labels().values())[:10]
                raise SenseTaggerError(
                    f"No {name} in {evidence.corpus} matches '{value}'; it has, among others, "
                    f"{'; '.join(each[:40] for each in some)}."
                )
            found |= matches
            shown.append(_matched(value, matches, known))
        rows = [row for row in rows if (known.of(row) in found) == keeps]
        documents = {doc for doc in documents if (known.of_document[doc] in found) == keeps}
        by_line |= bool(known.of_line)
        matched.append(f"{'Only' if keeps else 'Without'} {name}: {'; '.join(sorted(set(shown)))}.")

    def words(keys: Collection[str]) -> int | None:
        sizes = [evidence.documents[key].words for key in keys]
        return None if by_line or None in sizes else sum(filter(None, sizes))

    whole = Part(None, rows, words(documents))
    if not query.by or _field_key(query.by) in ignored:
        return [whole], matched
    known = Field(evidence, query.by)
    by_line |= bool(known.of_line)
    if len(divided := _divided(rows, known, _field_key(query.by))) > MOST_PARTS:
        other = "longer periods, as with --by year:50" if known.periods else "another field"
        raise SenseTaggerError(
            f"{evidence.corpus} has {len(divided):,} values of {query.by}, and the limit is "
            f"{MOST_PARTS}; choose {other}, or narrow it with --where."
        )
    parts, labels = [replace(whole, years=known.years)], known.labels()
    for value, own in divided.items():
        size = words([doc for doc in documents if known.of_document[doc] == value])
        label = labels.get(value, value or NO_VALUE)
        parts.append(Part(value or NO_VALUE, own, size, label, known.periods.get(value)))
    return parts, matched

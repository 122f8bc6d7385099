"""What a row's sense, group and perceptual cells say of its line."""

import re
from typing import NamedTuple

from sense_tagger.corpus.rows import RowProblem, TableRow, name_key
from sense_tagger.lines import MODEL, UNSURE
from sense_tagger.tables.table import DROP_DOWN, yes_or_no
from sense_tagger.words import NON_PERCEPTUAL, OTHER_WORD, PERCEPTUAL, Word

LABEL_FIELDS = (DROP_DOWN, "sense", "group", "perceptual")
_GROUP_IF = {True: PERCEPTUAL, False: NON_PERCEPTUAL, None: None}
_UNSURE = {UNSURE, "unclear", "?"}
# A list or record in which no labelling tool's answer was found. It is no sense's name.
_STRUCTURED = re.compile(r"""[\[{]\s*[\[{"']|c\(["]""")


class Decision(NamedTuple):
    senses: frozenset[str]
    # Set where the row gives a group that its sense does not belong to.
    group: str | None = None
    # A sense that the word does not have, for which the row's group stands in.
    unknown_sense: str | None = None


def is_yes(cell: str) -> bool:
    return bool(yes_or_no(cell))


def is_prediction(row: TableRow) -> bool:
    return row["source"].lower() == MODEL and not row[DROP_DOWN]


def is_exported(row: TableRow) -> bool:
    """Whether `labels export` wrote the row, so that it is one entry in a line's history."""
    return bool(row.line_id and row["time"] and not row[DROP_DOWN])


def is_tagged(row: TableRow) -> bool:
    """Whether `tag` wrote the row, with the label that was in force then."""
    return bool(row.line_id and "probability" in row.fields and not row[DROP_DOWN])


def check_are_names(row: TableRow) -> None:
    for field in (DROP_DOWN, "sense", "group"):
        if _STRUCTURED.match(row[field]):
            raise RowProblem(f"its {field}, {row[field][:30]}…, is a list or record; give a name")


def sense_names(row: TableRow) -> list[str]:
    names = (name.strip() for name in re.split("[|;]", row[DROP_DOWN] or row["sense"]))
    return [name for name in names if name and name_key(name) not in _UNSURE]


def group_name(row: TableRow) -> str | None:
    """The group that the row names, or that its perceptual cell implies."""
    answer = row["perceptual"].lower()
    implied = answer if answer in (PERCEPTUAL, NON_PERCEPTUAL) else _GROUP_IF[yes_or_no(answer)]
    if answer and not implied and answer not in _UNSURE:
        raise RowProblem(f"perceptual is '{row['perceptual'][:40]}'; write yes, no or {UNSURE}")
    named = row["group"] if row["group"].lower() not in _UNSURE else ""
    if named and implied and (named.lower() == PERCEPTUAL) != (implied == PERCEPTUAL):
        raise RowProblem(f"its group is {named[:40]}, but perceptual is {answer}")
    return named or implied


def read_decision(row: TableRow, word: Word) -> Decision | None:
    """None for a row that nobody has labelled."""
    if not any(row[field] for field in LABEL_FIELDS):
        return None
    check_are_names(row)
    given = row[DROP_DOWN] or row["sense"]
    if name_key(given) in _UNSURE and not _senses_called(given, word):
        return Decision(frozenset())
    senses = _senses_called(given, word) if given else None
    if row[DROP_DOWN]:
        named = None
    elif given and is_exported(row):
        named = row["given_group"]
    else:
        named = group_name(row)
    group = next((g for g in word.groups if name_key(g) == name_key(named or "")), None)
    if senses:
        # "A saw" is not perceptual, so a plain no does not contradict that sense.
        agreeing = word.groups.get(group or "", senses) | (
            word.groups.get(OTHER_WORD, frozenset()) if group == NON_PERCEPTUAL else frozenset()
        )
        return Decision(senses, None if senses <= agreeing else group)
    if group:
        return Decision(word.groups[group], unknown_sense=given or None)
    if not named and (not given or row["perceptual"].lower() in _UNSURE):
        return Decision(frozenset(), unknown_sense=given or None)
    if not given and (senses := _senses_called(named or "", word)):
        return Decision(senses)
    kind, known = ("sense", word.sense_names) if given else ("group", tuple(word.groups))
    raise RowProblem(
        f"'{word.name}' has no {kind} '{(given or named or '')[:40]}'; use one of "
        f"{', '.join(known[:15])}, or add it to the word's file"
    )


def _senses_called(cell: str, word: Word) -> frozenset[str] | None:
    """A cell may name senses, groups or the choices that Doccano shows."""
    meanings = word.senses_called

    def called(name: str) -> frozenset[str]:
        alike = (senses for known, senses in meanings.items() if name_key(known) == name_key(name))
        return meanings.get(name) or meanings.get(name.lower()) or next(alike, frozenset())

    if whole := called(cell):
        return whole
    found = [called(part.strip()) for part in re.split("[|;]", cell) if part.strip()]
    return frozenset().union(*found) if all(found) else None

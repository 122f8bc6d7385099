"""Which word each row is about. A word that the workspace lacks is made from its rows."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from sense_tagger.annotation.importing.decisions import (
    check_are_names,
    group_name,
    is_prediction,
    sense_names,
)
from sense_tagger.corpus.concordance import find_hits, find_lines, running_text
from sense_tagger.corpus.rows import RowProblem, TableRow, name_key
from sense_tagger.errors import SenseTaggerError
from sense_tagger.words import NON_PERCEPTUAL, PERCEPTUAL, Sense, Word

# No word has more forms than this, so such targets are a class, like the names of places.
_MOST_FORMS = 60
_MOST_SENSES = 200


def word_called(name: str, words: Sequence[Word]) -> Word | None:
    """The word of this name, else the one of which it is a form."""
    name = name.lower()
    return next((word for word in words if word.name.lower() == name), None) or next(
        (word for word in words if name in map(str.lower, word.forms)), None
    )


def new_words(rows: Sequence[TableRow], known: Sequence[Word], wanted: str | None) -> list[Word]:
    if wanted:
        if wanted.lower() in (word.name.lower() for word in known):
            return []
        own = [row for row in rows if not is_of_another_word(row, wanted, known)]
        return [_word_from_rows(wanted, own)]
    by_name = defaultdict(list)
    for row in rows:
        if row["word"] and not word_called(row["word"], known):
            by_name[row["word"].lower()].append(row)
    if len(by_name) > _MOST_FORMS:
        raise SenseTaggerError(
            f"The word column holds {len(by_name):,} unknown words; give them one name with --word."
        )
    made = [_word_from_rows(own[0]["word"], own) for own in by_name.values()]
    return [_with_whole_scheme(word, made) for word in made]


def _with_whole_scheme(word: Word, made: Sequence[Word]) -> Word:
    """Of words coded alike, one that never got "yes" has a share of 0%, and does not lack one."""
    schemes = (each.senses for each in made if {*word.senses} <= {*each.senses})
    return replace(word, senses=max(schemes, key=len))


def gaining_senses(
    rows: Sequence[TableRow], known: Sequence[Word], wanted: str | None
) -> list[tuple[Word, Word]]:
    """Each word that needs a sense back, or one for "not this word"; and the word with it."""
    answers = defaultdict(set)
    for row in rows:
        if not is_prediction(row):
            answers[row["word"] or wanted or ""].update(sense_names(row))
    answered = defaultdict[str, set[str]](set)
    for name, senses in answers.items():
        if word := word_called(name, known):
            answered[word.name] |= senses
    pairs = ((word, word.with_answers(answered[word.name])) for word in known)
    return [(word, whole) for word, whole in pairs if whole != word]


def is_of_another_word(row: TableRow, wanted: str, known: Sequence[Word]) -> bool:
    cell = row["word"].lower()
    names = (word.name.lower() for word in known)
    return cell not in ("", wanted.lower()) and (bool(row.line_id) or cell in names)


def _word_from_rows(name: str, rows: Sequence[TableRow]) -> Word:
    targets = Counter(
        running_text(row.document.text[start:end]).strip(' .,;:!?"“”()').lower()
        for row in rows
        for start, end in row.document.targets or ()
    )
    del targets[""]
    senses = _senses_from_rows(name, rows)
    initials = {target[0] for target in targets}
    if len(targets) > _MOST_FORMS or (len(initials) > 4 and 2 * len(targets) > targets.total()):
        return Word(name, (), senses, marked=True)
    return Word(name, tuple(form for form, _ in targets.most_common()) or (name,), senses)


def _senses_from_rows(name: str, rows: Sequence[TableRow]) -> tuple[Sense, ...]:
    """Each sense goes to the group that most of its rows give, else to a group of its own."""
    groups: dict[str, Counter[str]] = defaultdict(Counter)
    spellings: dict[str, str] = {}
    alone = set()

    def spelling(name: str) -> str:
        return spellings.setdefault(name_key(name), name.rstrip(" .,;:") or name)

    for row in rows:
        with suppress(RowProblem):
            check_are_names(row)
            group = group_name(row)
            group = group and spelling(group)
            for sense in sense_names(row):
                groups[spelling(sense)].update([group] if group else [])
            if group and not sense_names(row):
                alone |= {group} if row["group"] else {PERCEPTUAL, NON_PERCEPTUAL}
    senses = {
        sense: max(given, key=given.__getitem__, default=sense) for sense, given in groups.items()
    }
    senses |= {group: group for group in alone - set(senses.values())}
    if not 0 < len(senses) <= _MOST_SENSES:
        raise SenseTaggerError(
            f"The file gives the new word '{name}' {len(senses):,} senses; name the column that "
            "holds its labels with --columns sense=COLUMN."
        )
    return tuple(Sense(sense, senses[sense]) for sense in sorted(senses))


def words_in(row: TableRow, words: Sequence[Word]) -> list[Word]:
    """The words that the row's target belongs to, or that its text has if it marks none."""
    if row.document.targets is None:
        return [word for word in words if next(find_hits(row.document.text, word), None)]
    return [word for word in words if next(find_lines(row.document, word), None)]


def word_of_table(rows: Sequence[TableRow], words: Sequence[Word]) -> Word | None:
    """The one word that every row has, among rows that have any."""
    shared = list(words)
    for row in rows:
        if not row["word"] and (present := words_in(row, words)):
            shared = [word for word in shared if word in present]
    return shared[0] if len(shared) == 1 else None

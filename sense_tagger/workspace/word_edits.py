"""Change a word's forms and senses. Making a change twice is the same as making it once."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from sense_tagger.corpus.concordance import find_hits
from sense_tagger.errors import SenseTaggerError
from sense_tagger.lines import UNSURE
from sense_tagger.words import Sense, Word


def new_word(name: str, propose: bool = True) -> Word:
    word = Word(name, (name,))
    if not propose:
        return word
    from sense_tagger.workspace.inflections import propose_forms

    return replace(word, forms=tuple(propose_forms(name)))


def find_sense(word: Word, name: str) -> Sense | None:
    """The sense that has or once had this name, in any case if need be."""
    names = {old.lower(): new for old, new in word.current_name.items()} | word.current_name
    current = names.get(name) or names.get(name.lower())
    return next((sense for sense in word.senses if sense.name == current), None)


def required_sense(word: Word, name: str) -> Sense:
    if sense := find_sense(word, name):
        return sense
    known = f"choose from {', '.join(word.sense_names)}, or " if word.senses else ""
    raise SenseTaggerError(f"'{word.name}' has no sense '{name}'; {known}add it with --sense.")


def _replacing(word: Word, old: Sequence[Sense], new: Sense) -> Word:
    """The new sense stands where the first of the old ones did."""
    senses = (new if sense in old else sense for sense in word.senses)
    return replace(word, senses=tuple(dict.fromkeys(senses)))


def change_forms(word: Word, added: Sequence[str], dropped: Sequence[str]) -> Word:
    for form in added:
        _refuse_pattern(form)
    forms: dict[str, str] = {}
    for form in (*word.forms, *added):
        forms.setdefault(_plain(form).lower(), _plain(form))
    for form in dropped:
        forms.pop(_plain(form).lower(), None)
    return replace(word, forms=tuple(forms.values()))


def _refuse_pattern(form: str) -> None:
    """Concordancers take `fe(el|lt)` or `feel*`; here it would silently find nothing."""
    if re.search(r"[|*+?()\[\]{}^$\\]", form):
        raise SenseTaggerError(
            f"The form '{form}' looks like a regular expression or a wildcard, but forms are "
            "matched letter for letter; give each one with a --form of its own."
        )


def change_parts_of_speech(word: Word, names: Sequence[str]) -> Word:
    """They replace those that the word had; `any` lifts the restriction."""
    spelt_out = {"ADJECTIVE": "ADJ", "ADVERB": "ADV", "AUXILIARY": "AUX", "PREPOSITION": "ADP"}
    given = re.findall(r"[^,\s]+", " ".join(names).upper())
    tags = dict.fromkeys(spelt_out.get(name, name) for name in given)
    return replace(word, pos=() if "ANY" in tags else tuple(tags))


def _plain(form: str) -> str:
    return " ".join(form.split())


def change_sense(word: Word, name: str, **changes: Any) -> Word:
    sense = required_sense(word, name)
    return _replacing(word, [sense], replace(sense, **changes))


def change_meaning(word: Word, name: str, meaning: str) -> Word:
    """WordNet's keys go with the old meaning, or the model would not follow the new one."""
    is_new = required_sense(word, name).meaning != meaning
    changes = {"meaning": meaning, "wordnet": (), "clustered": False}
    return change_sense(word, name, **changes) if is_new else word


def add_sense(word: Word, name: str, group: str | None = None) -> Word:
    """With no group, a new sense is a group of its own, and a known one stays where it is."""
    if group and group.lower() == UNSURE:
        raise SenseTaggerError(f"Annotators always have the choice '{UNSURE}'; name another group.")
    if not find_sense(word := word.with_restored([name]), name):
        return replace(word, senses=(*word.senses, Sense(name, group or name)))
    return change_sense(word, name, group=group) if group else word


def add_example(word: Word, name: str, text: str) -> Word:
    if not next(find_hits(text, word), None):
        raise SenseTaggerError(
            f"The example {text[:60]!r} has no form of '{word.name}'; use one of its forms "
            f"({', '.join(word.forms) or 'it has none yet'}), or add the missing one with --form."
        )
    word = add_sense(word, name)
    examples = required_sense(word, name).examples
    return change_sense(word, name, examples=tuple(dict.fromkeys((*examples, text))))


def rename_sense(word: Word, old: str, new: str) -> Word:
    if find_sense(word, new) not in (None, required_sense(word, old)):
        raise SenseTaggerError(
            f"'{word.name}' has, or once had, a sense '{new}'; choose another name, or join the "
            f"two with --merge {old},{new}={new}."
        )
    return merge_senses(word, [old], new)


def merge_senses(word: Word, names: Sequence[str], new: str, group: str | None = None) -> Word:
    """The old names are kept under `formerly`, where stored labels and models find them."""
    named = [*filter(None, [find_sense(word, new)]), *(required_sense(word, n) for n in names)]
    old = list(dict.fromkeys(named))
    former = (name for sense in old for name in (*sense.formerly, sense.name))
    merged = Sense(
        new,
        group or _merged_group(word, old, new),
        "; ".join(dict.fromkeys(sense.meaning for sense in old if sense.meaning)),
        any(sense.contested for sense in old),
        tuple(dict.fromkeys(example for sense in old for example in sense.examples)),
        tuple(name for name in former if name != new),
        tuple(dict.fromkeys(key for sense in old for key in sense.wordnet)),
        any(sense.clustered for sense in old),
    )
    return _replacing(word, old, merged)


def _merged_group(word: Word, old: Sequence[Sense], new: str) -> str:
    """A group that is only a sense's own name gives way to a real one, or follows the name."""
    groups = {sense.group for sense in old if word.groups[sense.group] != {sense.group}}
    if len(groups) > 1:
        raise SenseTaggerError(
            f"The senses to merge are in different groups ({', '.join(sorted(groups))}); say "
            f"where the merged one belongs with --sense {new}=GROUP."
        )
    return groups.pop() if groups else new

"""`word list` and `word add`: see, make and change the words under study."""

from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path

from sense_tagger.arguments import as_list
from sense_tagger.grammar.pipelines import DEFAULT, find_pipeline
from sense_tagger.model.device import using_device
from sense_tagger.model.settings import EncoderSettings, settings_for
from sense_tagger.progress import log
from sense_tagger.words import Sense, Word
from sense_tagger.workspace import word_edits
from sense_tagger.workspace.dataset import datasets_of
from sense_tagger.workspace.models import model_in_use
from sense_tagger.workspace.opening import WordNames
from sense_tagger.workspace.store import Workspace, WorkspacePath, open_workspace
from sense_tagger.workspace.word_files import save_word, word_file

Texts = str | Sequence[str]


@dataclass(frozen=True)
class WordEntry:
    name: str
    forms: tuple[str, ...]
    senses: tuple[Sense, ...]
    encoder: str
    model: str | None
    # None for a built-in word that the workspace has not changed.
    file: str | None
    pos: tuple[str, ...] = ()
    pipeline: str = ""


def _entry(workspace: Workspace, word: Word) -> WordEntry:
    file = word_file(workspace, word.name)
    return WordEntry(
        word.name,
        word.forms,
        word.senses,
        settings_for(word).name,
        model=model_in_use(workspace, word) or model_in_use(workspace, word, for_sample=True),
        file=str(file) if file else None,
        pos=word.pos,
        pipeline=word.pipeline,
    )


def list_words(words: WordNames = None, *, workspace: WorkspacePath = None) -> list[WordEntry]:
    with closing(Workspace(workspace, create=False)) as store:
        return [_entry(store, word) for word in store.words(words)]


def _with_encoder(word: Word, name: str) -> Word:
    from sense_tagger.model.checkpoints import checkpoint_folder

    folder = checkpoint_folder(name)
    # A folder is kept by its whole path, as the next command may run somewhere else.
    encoder = {**word.encoder, "name": str(folder.resolve()) if Path(name).is_dir() else name}
    if name == EncoderSettings.name:
        del encoder["name"]
    return replace(word, encoder=encoder)


def _with_pipeline(word: Word, name: str) -> Word:
    found = find_pipeline(replace(word, pipeline=name))
    return replace(word, pipeline="" if found.name == DEFAULT else found.name)


def add_word(
    name: str,
    *,
    forms: Texts = (),
    drop_forms: Texts = (),
    pos: Texts = (),
    pipeline: str | None = None,
    senses: Mapping[str, str | None] | Texts = (),
    examples: Mapping[str, Texts] | None = None,
    meanings: Mapping[str, str] | None = None,
    contested: Texts = (),
    guideline: str | None = None,
    encoder: str | None = None,
    rename: Mapping[str, str] | None = None,
    merge: Mapping[str, Sequence[str]] | None = None,
    device: str = "auto",
    workspace: WorkspacePath = None,
) -> WordEntry:
    """Make a word or extend one, and train its model if it has examples to learn.

    `senses` may map each to its group. `rename` maps an old name to a new one, and `merge` a new
    name to the senses that it joins. English forms are proposed for a new word that is given
    neither `forms` nor `encoder`.
    """
    name = " ".join(name.split())
    groups = senses if isinstance(senses, Mapping) else dict.fromkeys(as_list(senses))
    with using_device(device), open_workspace(workspace) as store:
        known = next((word for word in store.words() if word.name.lower() == name.lower()), None)
        word = known or word_edits.new_word(name, propose=not (forms or encoder))
        word = word_edits.change_forms(word, as_list(forms), as_list(drop_forms))
        if pos:
            word = word_edits.change_parts_of_speech(word, as_list(pos))
        for old, new in (rename or {}).items():
            word = word_edits.rename_sense(word, old, new)
        for new, parts in (merge or {}).items():
            word = word_edits.merge_senses(word, parts, new, groups.get(new))
        for sense, group in groups.items():
            word = word_edits.add_sense(word, sense, group)
        for sense, texts in (examples or {}).items():
            for text in as_list(texts):
                word = word_edits.add_example(word, sense, text)
        for sense, meaning in (meanings or {}).items():
            word = word_edits.change_sense(word, sense, meaning=meaning)
        for sense in as_list(contested):
            word = word_edits.change_sense(word, sense, contested=True)
        if guideline is not None:
            word = replace(word, guideline=guideline)
        if encoder:
            word = _with_encoder(word, encoder)
        if pipeline or (pos and word.pos):
            word = _with_pipeline(word, pipeline or word.pipeline)
        if (word := word.with_room_for_pos()) != known:
            save_word(store, word)
            # Imported here so that listing words loads no client for Doccano.
            from sense_tagger.annotation.doccano.servers import Servers
            from sense_tagger.annotation.rounds import bring_up_to_date

            for dataset in datasets_of(store, word):
                bring_up_to_date(dataset, Servers(store))
                word = dataset.word
        if not known and len(word.forms) == 1 and not forms:
            log.info("No other form of '%s' is proposed; give any that it has with --form.", name)
        if examples or encoder:
            # Imported here so that listing and renaming load no machine learning.
            from sense_tagger.loop.models import learn_word_file

            learn_word_file(store, word)
        return _entry(store, word)

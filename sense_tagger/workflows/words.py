"""`word list`, `word add` and `word remove`: the words under study."""

from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path

from sense_tagger.arguments import as_list
from sense_tagger.errors import SenseTaggerError
from sense_tagger.grammar.pipelines import DEFAULT, find_pipeline
from sense_tagger.loop.new_words import lacks_senses, making_words, with_proposed_senses
from sense_tagger.model.device import using_device
from sense_tagger.model.settings import EncoderSettings, settings_for
from sense_tagger.progress import log
from sense_tagger.words import Proposal, Sense, Word, read_word
from sense_tagger.workspace import word_edits, word_removal
from sense_tagger.workspace.dataset import datasets_of
from sense_tagger.workspace.models import has_bundled_head, model_in_use
from sense_tagger.workspace.opening import CorpusName, WordNames, open_corpus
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
    # The senses that this command took from WordNet.
    proposed: Sequence[Proposal] = ()


@dataclass(frozen=True)
class Removed:
    word: str
    senses: list[str]
    # Where the file of a word that was removed whole is kept.
    file: str | None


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


def _known(workspace: Workspace, name: str) -> Word | None:
    return next((word for word in workspace.words() if word.name.lower() == name.lower()), None)


def _from_file(path: Path) -> Word:
    if not path.is_file():
        raise SenseTaggerError(f"There is no word file {path}; check its path.")
    return read_word(path)


def _with_wordnet(
    workspace: Workspace, word: Word, corpus: CorpusName | None
) -> tuple[Word, list[Proposal]]:
    if any(sense.wordnet for sense in word.senses):
        log.info("'%s' has its senses from WordNet already.", word.name)
        return word, []
    if not lacks_senses(word):
        raise SenseTaggerError(
            f"'{word.name}' has senses of its own, and --wordnet is for a word with none; add a "
            "sense with --meaning, or start anew after `word remove`."
        )
    if not corpus:
        return with_proposed_senses(word, None)
    with making_words(workspace, word.name):
        # A corpus is searched for the forms that the word's file lists.
        save_word(workspace, word)
        return with_proposed_senses(word, *open_corpus(workspace, corpus, word.name))


def _pull(workspace: Workspace, word: Word) -> Word:
    """Bring open rounds in step with the word. An answer may give it a sense."""
    # Imported here so that listing words loads no client for Doccano.
    from sense_tagger.annotation.doccano.servers import Servers
    from sense_tagger.annotation.rounds import bring_up_to_date

    for dataset in datasets_of(workspace, word):
        dataset.word = word
        bring_up_to_date(dataset, Servers(workspace))
        word = dataset.word
    return word


def _save(workspace: Workspace, word: Word) -> Word:
    save_word(workspace, word)
    return _pull(workspace, word)


def _learn(workspace: Workspace, word: Word) -> None:
    # Imported here so that listing and renaming load no machine learning.
    from sense_tagger.loop.models import learn_word_file

    learn_word_file(workspace, word)


def add_word(
    name: str,
    *,
    forms: Texts = (),
    drop_forms: Texts = (),
    pos: Texts = (),
    pipeline: str | None = None,
    wordnet: bool = False,
    corpus: CorpusName | None = None,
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
    """Make a word or extend one, and make its model from its senses' meanings and examples.

    `name` may be the path of a word file, which is copied in. With `wordnet` its senses are
    proposed, led by those that `corpus` uses. `senses` may map each to its group. `rename` maps an
    old name to a new one, and `merge` a new name to the senses that it joins. English forms are
    proposed for a new word that is given neither `forms` nor `encoder`.
    """
    given = _from_file(Path(name).expanduser()) if str(name).lower().endswith(".toml") else None
    name = given.name if given else " ".join(name.split())
    groups = senses if isinstance(senses, Mapping) else dict.fromkeys(as_list(senses))
    if corpus and not wordnet:
        raise SenseTaggerError("--corpus says whose uses lead WordNet's senses; add --wordnet.")
    with using_device(device), open_workspace(workspace) as store:
        known = _known(store, name)
        if given and known and given != known and not lacks_senses(known):
            raise SenseTaggerError(
                f"The workspace has another word '{name}' already. Change it with the options of "
                "`word add`, or take it out first with `word remove`."
            )
        word = given or known or word_edits.new_word(name, propose=not (forms or encoder))
        word = word_edits.change_forms(word, as_list(forms), as_list(drop_forms))
        if pos:
            word = word_edits.change_parts_of_speech(word, as_list(pos))
        if encoder:
            word = _with_encoder(word, encoder)
        if pipeline or (word.pos and (pos or given)):
            word = _with_pipeline(word, pipeline or word.pipeline)
        word, proposed = _with_wordnet(store, word, corpus) if wordnet else (word, [])
        for old, new in (rename or {}).items():
            word = word_edits.rename_sense(word, old, new)
        for new, parts in (merge or {}).items():
            word = word_edits.merge_senses(word, parts, new, groups.get(new))
        for sense, group in groups.items():
            word = word_edits.add_sense(word, sense, group)
        for sense, meaning in (meanings or {}).items():
            word = word_edits.add_sense(word, sense)
            word = word_edits.change_meaning(word, sense, meaning)
        for sense, texts in (examples or {}).items():
            for text in as_list(texts):
                word = word_edits.add_example(word, sense, text)
        for sense in as_list(contested):
            word = word_edits.change_sense(word, sense, contested=True)
        if guideline is not None:
            word = replace(word, guideline=guideline)
        if (word := word.with_room_for_pos()) != known:
            word = _save(store, word)
        if not known and len(word.forms) == 1 and not (forms or given):
            log.info("No other form of '%s' is proposed; give any that it has with --form.", name)
        if has_bundled_head(word) and (examples or meanings):
            log.info("The bundled model of '%s' learns from labels only.", word.name)
        elif given or examples or meanings or encoder or wordnet or merge:
            _learn(store, word)
        return replace(_entry(store, word), proposed=proposed)


def remove_word(name: str, *, senses: Texts = (), workspace: WorkspacePath = None) -> Removed:
    """Remove these senses of a word, or with none the whole word. No label may need them."""
    with open_workspace(workspace) as store:
        (word,) = store.words(" ".join(name.split()))
        # An answer that still waits in Doccano is a label too.
        word = _pull(store, word)
        if not senses:
            return Removed(word.name, [], str(word_removal.remove_word(store, word)))
        names = [each for each in as_list(senses) if each not in word.removed_names]
        for sense in dict.fromkeys(word_edits.required_sense(word, each) for each in names):
            word = word_removal.without_sense(store, word, sense)
        _learn(store, _save(store, word))
        return Removed(word.name, as_list(senses), None)

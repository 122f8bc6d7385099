"""The commands about words: word list, word add and word remove."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

import sense_tagger
from sense_tagger.arguments import split_pair
from sense_tagger.cli import options
from sense_tagger.cli.output import command, emit, print_table

if TYPE_CHECKING:
    from sense_tagger.words import Proposal
    from sense_tagger.workflows.words import Removed, WordEntry

Many = list[str] | None


def _repeatable(name: str, shape: str, text: str) -> Any:
    return Option(name, metavar=shape, help=f"{text} May be repeated.")


def _pairs(values: Many, usage: str) -> list[tuple[str, str]]:
    return [split_pair(value, usage) for value in values or ()]


def _show_word(word: "WordEntry") -> None:
    print(f"{word.name} ({word.file or 'built in'})")
    print(f"Forms: {', '.join(word.forms) or 'the targets that tables mark'}")
    if word.pos:
        print(f"Part of speech: {', '.join(word.pos)}")
    if word.pipeline:
        print(f"Pipeline: {word.pipeline}")
    print(f"Encoder: {word.encoder}\nModel: {word.model or 'none yet'}\n")
    if word.senses:
        rows = (
            (s.name + " (contested)" * s.contested, s.group, len(s.examples), s.meaning)
            for s in word.senses
        )
        print_table(("sense", "group", "examples", "meaning"), rows)
        print()


def show_proposals(word: str, proposals: "Sequence[Proposal]", workspace: Path | None) -> None:
    print(f"The senses of '{word}', from WordNet:\n")
    for each in proposals:
        share = "" if each.share is None else f" (roughly {each.share:.0%} of the lines)"
        print(f"  {each.sense.name}{share}: {each.sense.meaning}")
        if each.typical:
            print(f"      {each.typical}")
    change = command(workspace, "word", "add", word, "--rename", "OLD=NEW", "--merge", "A,B=NEW")
    remove = command(workspace, "word", "remove", word, "--sense", "NAME")
    print(f"\nTo change them, at any time:\n  {change}\n  {remove}\n")


def word_list(
    name: Annotated[str | None, Argument(metavar="[WORD]", help="Show this word in full.")] = None,
    workspace: options.Workspace = None,
    as_json: options.Json = False,
) -> None:
    """List the words, with their forms, senses and models.

    Example: sense-tagger word list see
    """

    def show(words: list["WordEntry"]) -> None:
        if name:
            _show_word(words[0])
            return
        rows = (
            (w.name, ", ".join(w.forms), ", ".join(s.name for s in w.senses), w.model)
            for w in words
        )
        print_table(("word", "forms", "senses", "model"), rows)

    emit(sense_tagger.list_words(name, workspace=workspace), as_json, show)


def word_add(
    name: Annotated[str, Argument(metavar="WORD", help="A word or phrase, or a word file.")],
    form: Annotated[
        Many, _repeatable("--form", "FORM", "A form to find. Default: English inflections.")
    ] = None,
    drop_form: Annotated[Many, _repeatable("--drop-form", "FORM", "A form to leave out.")] = None,
    pos: Annotated[
        Many, _repeatable("--pos", "TAG", "The part of speech to study, such as VERB, or any.")
    ] = None,
    pipeline: Annotated[
        str | None,
        Option("--pipeline", help="The spaCy pipeline for grammar. Default: en_core_web_sm."),
    ] = None,
    wordnet: Annotated[
        bool, Option("--wordnet", help="Propose senses from WordNet, for a word that has none.")
    ] = False,
    corpus: Annotated[
        str | None, Option("--corpus", help="With --wordnet: put this corpus's senses first.")
    ] = None,
    sense: Annotated[
        Many, _repeatable("--sense", "NAME[=GROUP]", "Add a sense, or move one to a group.")
    ] = None,
    example: Annotated[
        Many, _repeatable("--example", "SENSE=TEXT", "A sentence with the word in that sense.")
    ] = None,
    meaning: Annotated[
        Many, _repeatable("--meaning", "SENSE=TEXT", "Say what a sense means; a new one is added.")
    ] = None,
    contested: Annotated[
        Many, _repeatable("--contested", "SENSE", "A sense that researchers group differently.")
    ] = None,
    rename: Annotated[
        Many, _repeatable("--rename", "OLD=NEW", "Rename a sense; its labels follow.")
    ] = None,
    merge: Annotated[
        Many, _repeatable("--merge", "A,B=NEW", "Join senses; their labels follow.")
    ] = None,
    guideline: Annotated[
        str | None, Option("--guideline", help="Advice for annotators, in Markdown.")
    ] = None,
    encoder: Annotated[
        str | None,
        Option("--encoder", metavar="MODEL", help="A Hugging Face model, for another language."),
    ] = None,
    device: options.Device = "auto",
    workspace: options.Workspace = None,
    as_json: options.Json = False,
) -> None:
    """Make a word to study, or change the forms and senses of one.

    Example: sense-tagger word add bank --meaning "money=a lender" --meaning "river=a shore"
    """
    senses = (value.partition("=") for value in sense or ())
    examples: dict[str, list[str]] = defaultdict(list)
    merges: dict[str, list[str]] = defaultdict(list)
    for key, text in _pairs(example, "--example SENSE=TEXT"):
        examples[key].append(text)
    for parts, new in _pairs(merge, "--merge A,B=NEW"):
        merges[new] += map(str.strip, parts.split(","))
    word = sense_tagger.add_word(
        name,
        forms=form or (),
        drop_forms=drop_form or (),
        pos=pos or (),
        pipeline=pipeline,
        wordnet=wordnet,
        corpus=corpus,
        senses={key.strip(): group.strip() for key, _, group in senses},
        examples=examples,
        meanings=dict(_pairs(meaning, "--meaning SENSE=TEXT")),
        contested=contested or (),
        rename=dict(_pairs(rename, "--rename OLD=NEW")),
        merge=merges,
        guideline=guideline,
        encoder=encoder,
        device=device,
        workspace=workspace,
    )

    def show(entry: "WordEntry") -> None:
        _show_word(replace(entry, senses=()) if entry.proposed else entry)
        if entry.proposed:
            show_proposals(entry.name, entry.proposed, workspace)
        print(
            f"Next: {command(workspace, 'pre-annotate', corpus or 'CORPUS', '--word', entry.name)}"
        )

    emit(word, as_json, show)


def word_remove(
    name: Annotated[str, Argument(metavar="WORD", help="A word of the workspace.")],
    sense: Annotated[
        Many, _repeatable("--sense", "SENSE", "Remove only this sense, and keep the word.")
    ] = None,
    workspace: options.Workspace = None,
    as_json: options.Json = False,
) -> None:
    """Remove a word, or some of its senses. What has a label is never removed.

    Example: sense-tagger word remove bank --sense river
    """

    def show(removed: "Removed") -> None:
        if removed.file:
            print(f"Removed '{removed.word}'. Its file is kept as {removed.file}.")
        else:
            print(f"Removed from '{removed.word}': {', '.join(removed.senses)}.")

    emit(sense_tagger.remove_word(name, senses=sense or (), workspace=workspace), as_json, show)

"""Words that have their tags joined to them, as in saw_VVD, saw/VBD or saw|see|VERB."""

import re
from collections.abc import Callable, Iterable
from functools import partial
from statistics import mode

from sense_tagger.corpus.function_words import place_of_words
from sense_tagger.corpus.paragraphs import Paragraph, untokenised

# A part of speech, in any tag set that writes capitals.
TAG = re.compile(r"[A-Z][A-Z0-9$:+*@_-]{0,11}")
_MARKS = ("__", "::", *"_/|\\#^~§")
# Ordinary words have these in them too, so they join only tags in capitals.
_COMMON_MARKS = tuple("-.:+*=@[({")
_SAMPLE_CHARACTERS, _PARAGRAPHS = 8_000, 200
_ANGLE_TAG = re.compile(r"<[^<>\n]*>")
_LETTER = re.compile(r"[^\W\d_]")


def tag_remover(text: str) -> Callable[[str], str] | None:
    """What takes the tags off, if most words at the start of this text have one."""
    sample = _ANGLE_TAG.sub(" ", text[:_SAMPLE_CHARACTERS])
    if not (outer := _outer_remover(sample)):
        return None
    # A lemma may be joined by another mark than the tag: saw/see_VBD.
    inner = _outer_remover(outer(sample))
    return (lambda tagged: inner(outer(tagged))) if inner else outer


def untagged(paragraphs: Iterable[Paragraph]) -> list[Paragraph]:
    """For a tagger's output that was put into XML or a Word document."""
    found = list(paragraphs)
    untag = tag_remover(" ".join(text[:_SAMPLE_CHARACTERS] for text, _ in found[:_PARAGRAPHS]))
    if not untag:
        return found
    return [(untokenised(" ".join(untag(text).split())), is_note) for text, is_note in found]


def _outer_remover(sample: str) -> Callable[[str], str] | None:
    tokens = sample.split()
    for mark in _MARKS + _COMMON_MARKS:
        if 2 * sample.count(mark) <= len(tokens):
            continue
        words = list(filter(_LETTER.search, tokens))
        tagged = [parts for word in words if _is_tagged(parts := word.split(mark), mark)]
        in_capitals = sum(any(part.isupper() for part in parts) for parts in tagged)
        # "and/or" and "my_file" look like words with tags in lower case, so those must be the rule.
        if 2 * in_capitals > len(words) or 5 * len(tagged) > 4 * len(words):
            return _remover(tagged, mark)
    return None


def _is_tagged(parts: list[str], mark: str) -> bool:
    if len(parts) < 2 or not all(parts) or not _LETTER.search("".join(parts[1:])):
        return False
    return mark in _MARKS or bool(TAG.fullmatch(parts[-1].rstrip("])}")))


def _remover(tagged: list[list[str]], mark: str) -> Callable[[str], str]:
    width = mode(map(len, tagged))
    fields = list(zip(*(parts for parts in tagged if len(parts) == width), strict=True))
    tags = [sum(bool(TAG.fullmatch(cell)) for cell in cells) for cells in fields]
    before = place_of_words(fields)
    if before is None:
        before = int(tags[0] == len(fields[0]) > 2 * tags[-1])
    sign, field = re.escape(mark), rf"[^\s{re.escape(mark[0])}<>]++"
    patterns = [rf"(?<![^\s<>])(?:{field}{sign}){{1,{before}}}(?=\S)"] * bool(before)
    if after := width - 1 - before:
        # Counted from the end, as a word may have the mark in it: and/or/CC.
        patterns.append(rf"(?:{sign}{field}){{1,{after}}}(?![^\s<>])")
    return partial(re.compile("|".join(patterns)).sub, "")

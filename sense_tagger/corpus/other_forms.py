"""One text that a corpus has in two forms, such as tagged and untagged, is read once."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from difflib import SequenceMatcher

from sense_tagger.corpus.source_file import Source
from sense_tagger.lines import Document

_PLAIN = ("untagged", "plain", "raw", "text", "texts", "txt")
_ANNOTATED = ("tagged", "tgd", "tag", "tags", "pos", "wlp", "annotated", "parsed", "lemmatised")
_FORMATS = ("xml", "tei", "html", "epub", "docx", "pdf", "vrt", "vert", "conllu", "conll", "dep")
# The form that comes first is the one to read.
_FORMS = (*_PLAIN, *_FORMATS, *_ANNOTATED)
_PART = re.compile(r"[^\W_]+")
_WORDS_COMPARED, _ALIKE = 500, 0.8


def with_other_forms(sources: Sequence[Source]) -> list[Source]:
    """Point each file to a plainer one that has its name. Their texts are compared on reading."""
    described = {source: _described(source) for source in sources}
    namesakes = defaultdict(list)
    for source in sorted(sources, key=lambda source: described[source][1]):
        for name in described[source][0]:
            namesakes[name].append(source)
    paired = []
    for source, (names, form) in described.items():
        for plainest, *others in (namesakes[name][:3] for name in names):
            # Of just two with one name, only their contents may show that one is tagged.
            if described[plainest][1] != form or others == [source]:
                signature = f"{source.signature}~{plainest.signature}"
                source = replace(source, other_form=plainest, signature=signature)
                break
        paired.append(source)
    return paired


def named_apart(one: Source, other: Source) -> bool:
    """Whether their names or folders say that they are different forms."""
    return _described(one)[1] != _described(other)[1]


def _described(source: Source) -> tuple[list[tuple[str, ...]], tuple[object, ...]]:
    """Its path and its name without the words for forms, and the rank of its form."""
    folder, _, name = source.name.lower().removesuffix(source.suffix).rpartition("/")
    in_folder, in_name = _PART.findall(folder), _PART.findall(name)
    own = tuple(part for part in in_name if part not in _FORMS)
    path = (*(part for part in in_folder if part not in _FORMS), "/", *own)
    forms = [part for part in (*in_folder, *in_name, source.suffix[1:]) if part in _FORMS]
    ranks = sorted(map(_FORMS.index, forms), reverse=True)
    known = source.suffix[1:] in _FORMS
    return [path, own], (ranks if known else [len(_FORMS), *ranks], source.suffix)


def same_text(one: Iterable[Document], other: Iterable[Document]) -> bool:
    """Whether they begin alike and are about as long. Forms differ in how they cut words."""
    (first, length), (second, other_length) = _opening(one), _opening(other)
    return (
        min(length, other_length) > _ALIKE * _ALIKE * max(length, other_length)
        and SequenceMatcher(None, first, second, autojunk=False).ratio() > _ALIKE
    )


def _opening(documents: Iterable[Document]) -> tuple[list[str], int]:
    words: list[str] = []
    length = 0
    for document in documents:
        for start, end in document.body or ((0, len(document.text)),):
            length += end - start
            if len(words) < _WORDS_COMPARED:
                opening = document.text[start : min(end, start + 20 * _WORDS_COMPARED)]
                words += _PART.findall(opening.lower())
    return words[:_WORDS_COMPARED], length

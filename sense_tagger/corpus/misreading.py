"""Tell a corpus that has none of our words from one that was misread."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import islice

from sense_tagger.corpus.concordance import find_hits
from sense_tagger.corpus.formats import examine, read_documents
from sense_tagger.corpus.source_file import Reading, Source
from sense_tagger.errors import SenseTaggerError
from sense_tagger.words import Word

_TAG = re.compile(r"<[^<>]*+>")
_WORD_OR_PHRASE = re.compile(r"\W*(?:[^\W\d_]++\W*){1,4}")


def commonest_targets(source: Source, reading: Reading) -> list[str]:
    targets = Counter(
        " ".join(document.text[start:end].lower().split())
        for document in islice(read_documents(source, reading), 2_000)
        for start, end in document.targets or ()
    )
    return [target for target, _ in targets.most_common(5)]


def check_has_no_word(sources: Iterable[Source], reading: Reading, words: Sequence[Word]) -> None:
    """For files that gave no line."""
    for source in sources:
        format, encoding = examine(source, reading)
        if encoding:
            text = source.read_text(encoding)
        elif source.suffix == ".xml":
            text = _TAG.sub("", source.read_bytes().decode(errors="replace"))
        else:
            continue
        word = next((word for word in words if next(find_hits(text, word), None)), None)
        if word and not _is_left_out_rightly(source, reading):
            raise SenseTaggerError(
                f"{source} has the word '{word.name}', but gives no line when read as "
                f"{format.name}; if it is a table, name its columns with --columns, or save its "
                "text as a plain .txt file. To study another word, add that first: word add WORD."
            )


def _is_left_out_rightly(source: Source, reading: Reading) -> bool:
    """As in the context of a concordance for another word, or in Project Gutenberg's licence."""
    first = next(read_documents(source, reading), None)
    targets = commonest_targets(source, reading)
    return bool(first and first.body) or any(map(_WORD_OR_PHRASE.fullmatch, targets[:1]))

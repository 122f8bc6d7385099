"""Tell a file that has none of our words from one that was misread."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import islice

from sense_tagger.corpus.annotated_text import read_annotated_text
from sense_tagger.corpus.concordance import find_hits
from sense_tagger.corpus.formats import Format, examine, read_documents
from sense_tagger.corpus.function_words import runs_on
from sense_tagger.corpus.scan import scan_documents
from sense_tagger.corpus.source_file import Reading, Source
from sense_tagger.corpus.table_corpus import read_marked_list, read_table_corpus
from sense_tagger.corpus.vertical import read_vertical
from sense_tagger.errors import SenseTaggerError
from sense_tagger.tables.table import parse_table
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
    """For the files of a corpus that gave no line at all."""
    for source in sources:
        format, encoding = examine(source, reading)
        word = _word_in(source, encoding, words)
        if word and not _is_left_out_rightly(source, reading):
            raise _misread(source, format, word)


def check_odd_file(
    source: Source, examined: tuple[Format, str | None], reading: Reading, words: Sequence[Word]
) -> None:
    """For a file that gave no line where others did.

    A header, a comment or a lemma may well have the word, and must not hold up a whole corpus. So
    the file is in doubt only if its format left it to us to tell which part is the text.
    """
    format, encoding = examined
    is_table = format.read in (read_table_corpus, read_marked_list)
    if not (is_table or format.read in (read_vertical, read_annotated_text)):
        return
    if not (word := _word_in(source, encoding, words)):
        return
    documents = list(read_documents(source, reading))
    # It was left out and named, or its lines are stored under another file that has them too.
    if not documents or scan_documents(documents, words).lines:
        return
    # JSONL names its text itself, and so does the user with --columns.
    named = source.suffix == ".jsonl" or reading.columns
    has_text = runs_on(" ".join(document.text[:2_000] for document in documents[:50]).split())
    if not ((has_text and (named or not is_table)) or _is_left_out_rightly(source, reading)):
        raise _misread(source, format, word)


def _word_in(source: Source, encoding: str | None, words: Sequence[Word]) -> Word | None:
    if encoding:
        text = source.read_text(encoding)
    elif source.suffix == ".xml":
        text = _TAG.sub("", source.read_bytes().decode(errors="replace"))
    elif source.suffix == ".xlsx":
        table = parse_table(source.read_bytes(), source.table_name, header=False)
        text = "\n".join(cell for row in table.rows for cell in row.cells)
    else:
        return None
    return next((word for word in words if next(find_hits(text, word), None)), None)


def _misread(source: Source, format: Format, word: Word) -> SenseTaggerError:
    return SenseTaggerError(
        f"{source} has the word '{word.name}', but gives no line when read as {format.name}; if it "
        "is a table, name its columns with --columns, or save its text as a plain .txt file. To "
        "study another word, add that first: word add WORD."
    )


def _is_left_out_rightly(source: Source, reading: Reading) -> bool:
    """As in the context of a concordance for another word, or in Project Gutenberg's licence."""
    first = next(read_documents(source, reading), None)
    targets = commonest_targets(source, reading)
    return bool(first and first.body) or any(map(_WORD_OR_PHRASE.fullmatch, targets[:1]))

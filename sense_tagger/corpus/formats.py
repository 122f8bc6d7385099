"""Recognise a file's format and hand it to its reader. A new format needs one line in FORMATS."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

from sense_tagger.corpus.bnc import read_bnc
from sense_tagger.corpus.conllu import read_conllu
from sense_tagger.corpus.doc_bin import read_doc_bin
from sense_tagger.corpus.docx import read_docx
from sense_tagger.corpus.folder_metadata import described
from sense_tagger.corpus.html_page import read_html
from sense_tagger.corpus.pdf import read_pdf
from sense_tagger.corpus.plain_text import read_plain_text
from sense_tagger.corpus.sep import read_sep
from sense_tagger.corpus.source_file import Reading, Source
from sense_tagger.corpus.table_corpus import is_concordance, read_table_corpus
from sense_tagger.corpus.tei import read_tei
from sense_tagger.corpus.vertical import is_vertical, read_vertical
from sense_tagger.errors import SenseTaggerError
from sense_tagger.lines import Document

_HEAD_BYTES = 65_536


@dataclass(frozen=True)
class Format:
    name: str
    suffixes: tuple[str, ...]
    read: Callable[[Source, Reading], Iterator[Document]]
    # Where the extension does not settle it: a pattern or a test for the start of the file.
    sign: str | Callable[[str], bool] = ""

    def fits(self, head: str) -> bool:
        return self.sign(head) if callable(self.sign) else bool(re.search(self.sign, head))


_TEXT, _HTML = (".txt", ".text", ".md"), (".html", ".htm", ".xhtml")
_DELIMITED = (".csv", ".tsv", ".txt")
_TABLE = Format("table", (".csv", ".tsv", ".xlsx"), read_table_corpus)

# The first that fits is taken.
FORMATS = (
    Format("BNC XML", (".xml",), read_bnc, r"<bncDoc\b"),
    Format("TEI", (".xml", ".tei"), read_tei, r"<(?:\w+:)?teiHeader\b"),
    Format("vertical text", (".vrt", ".vert", ".vertical"), read_vertical),
    Format("vertical text", (".xml", ".txt"), read_vertical, is_vertical),
    Format("XML", (".xml", ".tei"), read_tei),
    Format("CoNLL-U", (".conllu",), read_conllu),
    Format(
        "CoNLL-U", (".conll", ".txt"), read_conllu, r"(?m)^1(?:\t[^\t\n]+){9}\n2\t(?:\S+\t){8}\S"
    ),
    Format("SEP entry", _HTML, read_sep, r"""id=["']?aueditable"""),
    Format("HTML", _HTML, read_html),
    Format("PDF", (".pdf",), read_pdf),
    Format("Word", (".docx",), read_docx),
    Format("spaCy DocBin", (".spacy",), read_doc_bin),
    Format("Prodigy JSONL", (".jsonl",), read_table_corpus, r'"(?:_task_hash|accept)":'),
    Format("Doccano JSONL", (".jsonl",), read_table_corpus, r'"(?:labels?|entities|cats)": ?\['),
    Format("JSONL", (".jsonl",), read_table_corpus),
    Format("Sketch Engine concordance", _DELIMITED, read_table_corpus, r"Left\W+KWIC\W+Right"),
    Format("CQPweb concordance", _DELIMITED, read_table_corpus, r"Number of hit[\t,;]"),
    Format("AntConc concordance", _DELIMITED, read_table_corpus, r"\bL1\W+R0\b|Context\W+Hit\W"),
    Format("concordance", (".txt",), read_table_corpus, is_concordance),
    _TABLE,
    Format(
        "Project Gutenberg text", _TEXT, read_plain_text, r"Project Gutenberg|PROJECT GUTENBERG"
    ),
    Format("text", _TEXT, read_plain_text),
)
SUFFIXES = frozenset(suffix for format in FORMATS for suffix in format.suffixes)
# These would pass for text, or fail with a misleading message about their encoding.
_NOT_READ = (
    *(".doc", ".rtf", ".odt", ".epub", ".xls", ".ods", ".json"),
    *(".tar", ".tgz", ".zip", ".7z", ".rar", ".bz2", ".xz"),
)


def recognise(source: Source, reading: Reading) -> Format:
    if source.suffix in _NOT_READ:
        raise SenseTaggerError(
            f"{source} is a {source.suffix} file, which sense-tagger does not read; unpack it, or "
            "save it as .txt, .docx, .xlsx, .csv or .jsonl."
        )
    suffix = source.suffix if source.suffix in SUFFIXES else ".txt"
    with source.open() as file:
        start = file.read(_HEAD_BYTES)
    head = ""
    # The reader is the one to complain of an encoding.
    with suppress(LookupError, UnicodeError):
        head = start.decode(reading.encoding or "utf-8", "replace").replace("\r\n", "\n")
    if (
        reading.columns
        and suffix == ".txt"
        and (source.alone or head.count("\t") > head.count("\n"))
    ):
        return _TABLE
    for format in FORMATS:
        if suffix in format.suffixes and format.fits(head.removeprefix("\ufeff")):
            return format
    raise SenseTaggerError(f"{source} is in no format that is known here; see docs/formats.md.")


def read_documents(source: Source, reading: Reading) -> Iterator[Document]:
    for document in recognise(source, reading).read(source, reading):
        if added := described(document, source, reading):
            document = replace(document, meta={**document.meta, **added})
        if reading.genre in (None, document.meta.get("genre")):
            yield document

"""Recognise a file's format and hand it to its reader. A new format needs one line in FORMATS."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

from sense_tagger.corpus.annotated_text import has_markup, has_tagged_words, read_annotated_text
from sense_tagger.corpus.bnc import read_bnc
from sense_tagger.corpus.conllu import read_conllu
from sense_tagger.corpus.doc_bin import read_doc_bin
from sense_tagger.corpus.docx import read_docx
from sense_tagger.corpus.epub import read_epub
from sense_tagger.corpus.folder_metadata import described
from sense_tagger.corpus.html_page import read_html
from sense_tagger.corpus.other_forms import named_apart, same_text
from sense_tagger.corpus.page_xml import read_page_xml
from sense_tagger.corpus.pdf import read_pdf
from sense_tagger.corpus.plain_text import read_plain_text
from sense_tagger.corpus.sep import read_sep
from sense_tagger.corpus.source_file import Reading, Source
from sense_tagger.corpus.structure import check_is_prose
from sense_tagger.corpus.subtitles import read_subtitles
from sense_tagger.corpus.table_corpus import (
    is_concordance,
    is_marked_list,
    read_marked_list,
    read_table_corpus,
)
from sense_tagger.corpus.tei import read_other_xml, read_tei
from sense_tagger.corpus.transcripts import has_timed_turns, read_chat, read_timed_turns
from sense_tagger.corpus.vertical import has_token_columns, is_vertical, read_vertical
from sense_tagger.corpus.xml_rows import read_senseval, read_xml_concordance
from sense_tagger.errors import SenseTaggerError
from sense_tagger.lines import Document
from sense_tagger.progress import log
from sense_tagger.tables.decoding import decoded, with_one_newline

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


_TEXT, _HTML, _XML = (".txt", ".text", ".md"), (".html", ".htm", ".xhtml"), (".xml", ".tei")
_TXT, _DELIMITED = (".txt", ".text"), (".csv", ".tsv", ".txt")
_BINARY = (".pdf", ".docx", ".epub", ".xlsx", ".spacy")
_TABLE = Format("table", (".csv", ".tsv", ".xlsx"), read_table_corpus)
_PROSE = Format("text", _TEXT, read_plain_text)

# The first that fits is taken.
FORMATS = (
    Format("BNC XML", (".xml",), read_bnc, r"<bncDoc\b"),
    Format("TEI", _XML, read_tei, r"<(?:\w+:)?teiHeader\b"),
    Format("PAGE XML", _XML, read_page_xml, r"<(?:\w+:)?PcGts\b"),
    Format("Senseval XML", _XML, read_senseval, r"<instance\b[^<>]*>\s*<(?:answer|context)\b"),
    Format("Sketch Engine concordance", _XML, read_xml_concordance, r"<(?:concordance|kwic)>"),
    Format("vertical text", (".vrt", ".vert", ".vertical"), read_vertical),
    Format("vertical text", (".xml", *_TXT), read_vertical, is_vertical),
    Format("XML", _XML, read_other_xml),
    Format("CoNLL-U", (".conllu",), read_conllu),
    Format(
        "CoNLL-U",
        (".conll", ".tsv", *_TXT),
        read_conllu,
        r"(?m)^1(?:\t[^\t\n]+){9}\n2\t(?:\S+\t){8}\S",
    ),
    Format("SEP entry", _HTML, read_sep, r"""id=["']?aueditable"""),
    Format("HTML", _HTML, read_html),
    Format("PDF", (".pdf",), read_pdf),
    Format("Word", (".docx",), read_docx),
    Format("EPUB", (".epub",), read_epub),
    Format("spaCy DocBin", (".spacy",), read_doc_bin),
    Format("CHAT", (".cha",), read_chat),
    Format("CHAT", _TXT, read_chat, r"\A\s*@(?:UTF8|Begin)\b"),
    Format("subtitles", (".srt", ".vtt", ".ass", ".ssa"), read_subtitles),
    Format("subtitles", _TXT, read_subtitles, r"\A\s*(?:WEBVTT|\d+\s+[\d:]{7,8}[,.]\d+ --> )"),
    Format("Prodigy JSONL", (".jsonl",), read_table_corpus, r'"(?:_task_hash|accept)":'),
    Format("Doccano JSONL", (".jsonl",), read_table_corpus, r'"(?:labels?|entities|cats)": ?\['),
    Format("JSONL", (".jsonl",), read_table_corpus),
    Format("Sketch Engine concordance", _DELIMITED, read_table_corpus, r"Left\W+KWIC\W+Right"),
    Format("CQPweb concordance", _DELIMITED, read_table_corpus, r"Number of hit[\t,;]"),
    Format("AntConc concordance", _DELIMITED, read_table_corpus, r"L1\W+R0\b|Context\W+Hit\W"),
    Format("vertical text", (".conll", ".text", *_DELIMITED), read_vertical, has_token_columns),
    Format("concordance", (".txt",), read_table_corpus, is_concordance),
    Format("concordance", (".txt",), read_marked_list, is_marked_list),
    _TABLE,
    Format("tagged text", _TEXT, read_annotated_text, has_tagged_words),
    Format("text with markup", _TXT, read_annotated_text, has_markup),
    Format("transcript", _TXT, read_timed_turns, has_timed_turns),
    Format(
        "Project Gutenberg text", _TEXT, read_plain_text, r"Project Gutenberg|PROJECT GUTENBERG"
    ),
    _PROSE,
)
SUFFIXES = frozenset(suffix for format in FORMATS for suffix in format.suffixes)
# These would pass for text, or fail with a misleading message about their encoding.
_NOT_READ = (
    *(".doc", ".rtf", ".odt", ".xls", ".ods", ".json"),
    *(".tar", ".tgz", ".zip", ".7z", ".rar", ".bz2", ".xz"),
)
# What a file is, if it begins so and its extension says only that it is text.
_DECLARATIONS = {
    ".html": re.compile(r"\s*(?:<\?xml[^<>]*>\s*)?<(?:!doctype )?html\b", re.IGNORECASE),
    ".xml": re.compile(r"\s*<(?:\?xml|TEI|bncDoc)\b"),
}


def _head(source: Source, reading: Reading) -> tuple[str, str | None]:
    """The start of the file as text, and its encoding unless the format has its own."""
    if source.suffix in _BINARY:
        return "", None
    if source.suffix in (*_XML, *_HTML):
        with source.open() as file:
            # The signs of markup are ASCII, with a NUL beside each letter in UTF-16.
            text, encoding = file.read(_HEAD_BYTES).replace(b"\0", b"").decode("latin-1"), None
    else:
        text, encoding = decoded(source.read_bytes(), source, reading.encoding)
    return with_one_newline(text[:_HEAD_BYTES]), encoding


def examine(source: Source, reading: Reading) -> tuple[Format, str | None]:
    """The file's format, and the encoding that it is read in unless the format has its own."""
    if source.suffix in _NOT_READ:
        raise SenseTaggerError(
            f"{source} is a {source.suffix} file, which sense-tagger does not read; unpack it, or "
            "save it as .txt, .docx, .xlsx, .csv or .jsonl."
        )
    head, encoding = _head(source, reading)
    return _format(source, reading, head), encoding


def recognise(source: Source, reading: Reading) -> Format:
    return examine(source, reading)[0]


def _format(source: Source, reading: Reading, head: str) -> Format:
    suffix = source.suffix if source.suffix in SUFFIXES else ".txt"
    tabbed = head.count("\t") >= head.count("\n") > 0
    if reading.columns and suffix == ".txt" and (source.alone or tabbed):
        return _TABLE
    if reading.plain and suffix in _TEXT:
        return _PROSE
    if suffix in _TXT:
        suffix = next((own for own, sign in _DECLARATIONS.items() if sign.match(head)), suffix)
    for format in FORMATS:
        if suffix in format.suffixes and format.fits(head):
            # Markdown has tables and lists of its own.
            if (format is _PROSE or format.read is read_annotated_text) and suffix != ".md":
                check_is_prose(head, source)
            return format
    raise SenseTaggerError(f"{source} is in no format that is known here; see docs/formats.md.")


def is_tagged(source: Source) -> bool:
    """Whether a file, whatever its extension, has tokens in columns or tags on its words."""
    with suppress(SenseTaggerError), source.open() as file:
        head = with_one_newline(file.read(_HEAD_BYTES).decode("latin-1"))
        return "\0" not in head and (has_token_columns(head) or has_tagged_words(head))
    return False


def _is_another_form(source: Source, other: Source, reading: Reading) -> bool:
    own, others = recognise(source, reading), recognise(other, reading)
    differ = own.name != others.name or named_apart(source, other)
    return differ and same_text(own.read(source, reading), others.read(other, reading))


def read_documents(source: Source, reading: Reading) -> Iterator[Document]:
    if (other := source.other_form) and _is_another_form(source, other, reading):
        log.info("Left out %s, which is %s in another form.", source.key, other.key)
        return
    for document in recognise(source, reading).read(source, reading):
        if added := described(document, source, reading):
            document = replace(document, meta={**document.meta, **added})
        if reading.genre in (None, document.meta.get("genre")):
            yield document

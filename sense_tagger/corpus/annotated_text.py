"""Running text with a corpus's markup in it, or with tags on its words."""

import html
import re
from collections.abc import Callable, Iterator

from sense_tagger.corpus.layouts import most
from sense_tagger.corpus.metadata import standard_meta
from sense_tagger.corpus.paragraphs import join_paragraphs, untokenised
from sense_tagger.corpus.source_file import Reading, Source
from sense_tagger.corpus.tagged_words import tag_remover
from sense_tagger.lines import Document
from sense_tagger.tables.decoding import with_one_newline

DOCUMENT_TAGS = ("text", "doc")
BLOCK_TAGS = ("p", "h", "head", "u", "sp", "item", "div", "caption", "note")
# COCA and its sister corpora begin each text with its number.
TEXT_NUMBER = re.compile(r"(?:##|@@)(\d+)(?!\S)")

# XML's and SGML's tags, and those of the ICE corpora, such as <#>, <$A> and <,>.
_TAG = re.compile(r"</?(?:[A-Za-z#$&,\[{}!?][^<>\n]{0,2000}|[-+=@.])>")
_STRUCTURE = "|".join((*DOCUMENT_TAGS, *BLOCK_TAGS, "s"))
# Prose from the web has these in it, so they alone do not show that a file is marked up.
_WEB_TAGS = "a|b|i|em|strong|span|font|sup|sub|br|img|svg|iframe|script|style|code"
# Writers put names, titles and addresses in angle brackets too, so only these shapes are evidence.
_TAG_SHAPES = (
    r"</\w|<\w+ ?/>|<[\w:-]+ [^<>\n=]*=|<[\w -]+(?:=|: )",
    # A letter and its value, as in COCOA references and <w NN1>, and the signs of the ICE corpora.
    r"<[A-Zwc][ >]|<[#$&,\[{]|<ICE-",
    # A part of speech on its word, and the usual names of structure.
    rf"(?<=\S)<[A-Za-z]|<(?i:corpus|file|header|body|{_STRUCTURE})[ >]",
)
_CORPUS_TAG = re.compile(
    rf"(?=<)(?!</?(?:{_WEB_TAGS})\b|<[^<>\s]+@)(?={'|'.join(_TAG_SHAPES)}){_TAG.pattern}"
)
_OPENING = re.compile(rf"<(?!(?:{_WEB_TAGS})>)([\w-]+)>")
_ATTRIBUTE = re.compile(r"""(?<![\w:.-])([\w:.-]++)=(?:"([^"]*+)"|'([^']*+)'|([^\s"'<>]++))""")
_ENTITY = re.compile(r"&#?\w{1,10};")
_DOCUMENT = re.compile(
    rf"^{TEXT_NUMBER.pattern}|<(?:{'|'.join(DOCUMENT_TAGS)})((?:\s[^<>]*+)?)>", re.MULTILINE
)
_OPENS_A_ROW = re.compile(rf"^(?:</?(?:{_STRUCTURE})[ >]|{TEXT_NUMBER.pattern} )", re.MULTILINE)
# Headers, and in the ICE corpora the transcriber's remarks and speech from outside the corpus.
_NOT_TEXT = re.compile(r"<(teiHeader|header|O|X|&)(?: [^<>]*+)?>(?:(?!<\1[ >]).)*?</\1>", re.DOTALL)
# COCA puts ten @ where it has cut words out, and @! before a speaker's name.
_PARAGRAPH_END = re.compile(
    rf"\n\s*\n|</?(?i:{'|'.join(BLOCK_TAGS)}|\$\w+)(?: [^<>]*+)?>|@(?: @){{2,}}|@!\S+"
)
_TAG_WITH_ITS_MARK = re.compile(rf"(?:[_/](?=<[A-Z.,]))?{_TAG.pattern}")
_SPACING_TAG = re.compile(r"</?(?:s|l|lb|br)\b[^<>]*+>|(?<=</w>)(?=<w\b)")
# The Penn Treebank's brackets round phrases, and its rules between sentences.
_UNTAGGED_SIGN = re.compile(r"(?<!\S)(?:[\[\]^]|={5,}|-{5,})(?!\S)")


def has_markup(head: str) -> bool:
    start = head.lstrip()
    if TEXT_NUMBER.match(start) or _CORPUS_TAG.match(start):
        return True
    if (opening := _OPENING.match(start)) and f"</{opening[1]}>" in head:
        return True
    if "<" not in head and "##" not in head and "@@" not in head:
        return False
    return len(_OPENS_A_ROW.findall(head)) > 1 or most(start.splitlines()[:200], _CORPUS_TAG.search)


def has_tagged_words(head: str) -> bool:
    return tag_remover(head) is not None


def attributes_of(tag: str) -> dict[str, str]:
    return {name: unescaped("".join(value)) for name, *value in _ATTRIBUTE.findall(tag)}


def unescaped(text: str) -> str:
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text) if "&" in text else text


def read_annotated_text(source: Source, reading: Reading) -> Iterator[Document]:
    contents = with_one_newline(source.read_text(reading.encoding))
    untag, number = tag_remover(contents), 0
    for attributes, marked in _texts(contents):
        parts = _PARAGRAPH_END.split(_NOT_TEXT.sub(" ", marked))
        text, _ = join_paragraphs((_plain(part, untag), False) for part in parts)
        if text:
            number += 1
            key = attributes.pop("id", "") or source.name + (f"#{number}" if number > 1 else "")
            yield Document(key, text, standard_meta(attributes))


def _texts(contents: str) -> Iterator[tuple[dict[str, str], str]]:
    attributes: dict[str, str] = {}
    start = 0
    for opening in _DOCUMENT.finditer(contents):
        yield attributes, contents[start : opening.start()]
        attributes = {"id": opening[1]} if opening[1] else attributes_of(opening[2])
        start = opening.end()
    yield attributes, contents[start:]


def _plain(paragraph: str, untag: Callable[[str], str] | None) -> str:
    text = _TAG_WITH_ITS_MARK.sub("", _SPACING_TAG.sub(" ", paragraph))
    if untag:
        text = untag(_UNTAGGED_SIGN.sub("", text))
    return untokenised(" ".join(unescaped(text).split()))

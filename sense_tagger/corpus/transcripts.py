"""Speech written down: CHAT, and turns with a time and a speaker."""

import re
from collections.abc import Iterator

from sense_tagger.corpus.layouts import most
from sense_tagger.corpus.metadata import standard_meta
from sense_tagger.corpus.paragraphs import join_paragraphs, untokenised
from sense_tagger.corpus.source_file import Reading, Source
from sense_tagger.errors import SenseTaggerError
from sense_tagger.lines import Document
from sense_tagger.tables.decoding import unreadable_as, with_one_newline

_TIME = r"[\[(]?\d{1,2}:\d\d(?::\d\d)?(?:[.,]\d+)?[\])]?"
_TURN = re.compile(rf"(?:{_TIME}\t){{1,2}}[^\t\r\n]{{1,40}}\t(?=[^\t]*$)")
_ROW = re.compile(r"[^\r\n]+")
# CHAT ends an utterance that trails off or is interrupted with signs such as +... and +/.
_TERMINATOR = re.compile(r"(?<!\S)\+\W*([.?!])(?!\S)")
# Drawn-out sounds, pauses between syllables, pitch and stress are marked within the word.
_PROSODY = re.compile(r"[:^↑↓ˈˌ]")
_SPEAKER = re.compile(r"^(\*\w+:)[ \t]*", re.MULTILINE)


def read_chat(source: Source, reading: Reading) -> Iterator[Document]:
    """The speakers' words, as CLAN counts them: without fillers and what is retraced."""
    from pylangacq import CHAT

    # An editor may have turned the tab after a speaker into spaces.
    contents = _SPEAKER.sub("\\1\t", with_one_newline(source.read_text(reading.encoding)))
    with unreadable_as("CHAT", source):
        chat = CHAT.from_strs(
            [contents], parallel=False, strict=False, mor_tier=None, gra_tier=None
        )
        spoken = [" ".join(token.word for token in u.tokens or ()) for u in chat.utterances()]
        date = str(chat.headers()[0].date or "")
    if not spoken:
        raise SenseTaggerError(f"{source} has no speaker's line, such as *MOT:; is it CHAT?")
    plain = (_PROSODY.sub("", _TERMINATOR.sub(r"\1", one)) for one in spoken)
    # An act without speech leaves only its full stop.
    text, _ = join_paragraphs((untokenised(one), False) for one in plain if one.strip(" .?!"))
    yield Document(source.name, text, standard_meta({"date": date}))


def has_timed_turns(head: str) -> bool:
    return "\t" in head and most(_ROW.findall(head), _TURN.match)


def read_timed_turns(source: Source, reading: Reading) -> Iterator[Document]:
    text = source.read_text(reading.encoding)
    turns = tuple(
        (row.start() + (turn.end() if (turn := _TURN.match(row[0])) else 0), row.end())
        for row in _ROW.finditer(text)
    )
    yield Document(source.name, text, body=turns)

"""Subtitles: SubRip, WebVTT and SubStation. A sentence runs on from one cue to the next."""

import html
import re
from collections.abc import Iterator
from typing import Any

from sense_tagger.corpus.source_file import Reading, Source
from sense_tagger.errors import SenseTaggerError
from sense_tagger.lines import Document
from sense_tagger.tables.decoding import unreadable_as, with_one_newline

# Times within a cue, descriptions of sounds, the sign for song, and a new speaker's sign or name.
_NOT_SPEECH = re.compile(
    r"<[\d:.]+>|\[[^\[\]]*\]|\([A-Z ]{3,}\)|[♪♫]"
    r"|^\s*(?:[-–](?!-)|>>)?\s*(?:[A-Z][A-Z ]+:(?!\S))?"
)


def read_subtitles(source: Source, reading: Reading) -> Iterator[Document]:
    from pysubs2 import SSAFile

    contents = with_one_newline(source.read_text(reading.encoding))
    with unreadable_as("subtitles", source):
        cues = [cue for cue in SSAFile.from_string(contents) if cue.is_text]
    if not cues:
        raise SenseTaggerError(f"{source} has no cue with a time; mend it, or move it away.")
    yield Document(source.name, " ".join(" ".join(_spoken(cues)).split()))


def _spoken(cues: list[Any]) -> Iterator[str]:
    shown, until = "", -1
    for cue in cues:
        # pysubs2 leaves WebVTT's notes, and the name of the next cue, after a blank line.
        text = html.unescape(cue.plaintext.partition("\n\n")[0])
        rows = [_NOT_SPEECH.sub("", row).strip() for row in text.split("\n")]
        if rows := list(filter(None, rows)):
            # Rolling captions show each line again, above the next.
            yield from rows[1:] if rows[0] == shown and cue.start <= until else rows
            shown = rows[-1]
        until = cue.end

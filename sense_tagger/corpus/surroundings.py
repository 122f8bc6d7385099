"""Read on from a line, further than the context that is stored with it."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

from sense_tagger.corpus.concordance import cut_context, running_text
from sense_tagger.lines import Document, Line

REACH_CHARACTERS = 2000


def _widened(line: Line, document: Document) -> Line | None:
    """None if this is not the line's text: rows share keys, and a file may have been edited."""
    text, hit = document.text, (line.start, line.end)
    stretches = (*(document.body or ()), (0, len(text)))
    within = next((span for span in stretches if span[0] <= line.start < span[1]), None)
    if not within or cut_context(text, hit, within)[::2] != (line.left, line.right):
        return None
    first = max(within[0], line.start - REACH_CHARACTERS)
    last = min(within[1], line.end + REACH_CHARACTERS)
    left = running_text(text[first : line.start]).lstrip()
    right = running_text(text[line.end : last]).rstrip()
    if first > within[0]:
        left = "… " + left.split(" ", 1)[-1]
    if last < within[1]:
        right = right.rsplit(" ", 1)[0] + " …"
    return replace(line, left=left, right=right)


def widen_lines(lines: Iterable[Line], documents: Iterable[Document]) -> dict[str, Line]:
    """By id, those of the lines that are found. It reads no further than it has to."""
    sought, found = defaultdict(list), {}
    for line in lines:
        sought[line.doc].append(line)
    missing = {line.id for same in sought.values() for line in same}
    for document in documents:
        for line in sought.get(document.key, ()):
            if line.id in missing and (wide := _widened(line, document)):
                found[line.id] = wide
                missing.remove(line.id)
        if not missing:
            break
    return found

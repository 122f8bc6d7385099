"""A concordance as the page's script takes it."""

from collections.abc import Iterable, Sequence
from typing import Any

from sense_tagger.report.uses import SOURCES, CorpusUses, Shown, in_order
from sense_tagger.words import Word

# Characters of context to each side. A long concordance gets fewer, to keep the file small.
_CONTEXT, _SHORT_CONTEXT, _LONG_FROM = 160, 60, 20_000


def _coded(values: Iterable[str], names: Iterable[str] = ()) -> dict[str, list]:
    """Each distinct value once, and each row's place among them."""
    places = {name: place for place, name in enumerate(names)}
    codes = [places.setdefault(value, len(places)) for value in values]
    return {"names": list(places), "codes": codes}


def concordance_data(word: Word, corpora: Sequence[CorpusUses]) -> dict[str, Any] | None:
    """In columns. None if every corpus's lines are withheld."""
    rows = [(each, use) for each in corpora if each.shown == Shown.LINES for use in each.uses]
    if not rows:
        return None
    reach = _CONTEXT if len(rows) < _LONG_FROM else _SHORT_CONTEXT
    left, target, right = zip(*(use.line.excerpt(reach, reach) for _, use in rows), strict=True)
    groups, senses = [use.group for _, use in rows], [use.sense for _, use in rows]
    return {
        "left": left,
        "target": target,
        "right": right,
        "corpus": _coded(each.corpus for each, _ in rows),
        "title": _coded(each.titles.get(use.line.doc, "") for each, use in rows),
        "group": _coded(groups, in_order(word, "group", groups)),
        "sense": _coded(senses, in_order(word, "sense", senses)),
        "source": _coded(SOURCES[use.source] for _, use in rows),
    }

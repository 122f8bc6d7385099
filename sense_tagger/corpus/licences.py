"""Tell from a name that a text is one which users may not pass on."""

import re
from pathlib import Path

BNC, ACPROSE = "BNC", "ACPROSE"
_NAMES_THE_BNC = re.compile(r"(?<![a-z])bnc|british\W+national\W+corpus", re.IGNORECASE)


def names_licensed_corpus(name: str) -> bool:
    """A table does not say where its lines are from, so its name has to: "bnc-gold", "SEP_see"."""
    return not {BNC, ACPROSE, "SEP"}.isdisjoint(re.findall("[A-Z]+", name.upper()))


def names_licensed_file(path: Path) -> bool:
    """By its own name or its folder's."""
    return names_licensed_corpus("/".join(path.resolve().parts[-2:]))


def mentions_the_bnc(titles: str) -> bool:
    """For the text above a table, in which "Sep" would be a month."""
    return bool(_NAMES_THE_BNC.search(titles))

"""A corpus of synthetic sentences with *bank*, whose senses are known."""

from itertools import product
from pathlib import Path

from study_helpers import read_rows, write_rows

import sense_tagger

MEANINGS = {"money": "a financial institution", "river": "the side of a river"}
_PEOPLE = ("The farmer", "Her uncle", "A young clerk", "The widow", "Our neighbour", "The captain")
_DEEDS = {
    "money": (
        "asked the bank for a loan",
        "opened a savings account at the bank",
        "owed the bank a large sum",
        "paid a cheque into the bank",
        "was told that the bank had raised its rates",
        "bought shares in a foreign bank",
    ),
    "river": (
        "sat fishing on the bank of the stream",
        "rowed across to the far bank",
        "climbed up the muddy bank from the water",
        "walked along the grassy bank of the canal",
        "saw that the flood had burst the bank",
        "tied the boat to a willow on the bank",
    ),
}
SENSE_OF = {
    f"{who} {deed}.": sense for sense in _DEEDS for who, deed in product(_PEOPLE, _DEEDS[sense])
}


def bank_corpus(name="banks", senses=tuple(_DEEDS)):
    texts = (text for text, sense in SENSE_OF.items() if sense in senses)
    Path(f"{name}.txt").write_text("\n\n".join(texts), encoding="utf-8")
    sense_tagger.add_corpus(name, f"{name}.txt")
    return name


def true_sense(row):
    sentence = row["left"].rpartition("\n")[2] + row["target"] + row["right"].partition("\n")[0]
    return SENSE_OF[sentence]


def tagged(corpus, **options):
    Path("tagged.csv").unlink(missing_ok=True)
    sense_tagger.tag(corpus, "tagged.csv", "bank", **options)
    return read_rows("tagged.csv")


def right_share(corpus):
    rows = tagged(corpus)
    return sum(row["sense"] == true_sense(row) for row in rows) / len(rows)


def bring(corpus, senses_by_id):
    rows = [{"id": line, "your_sense": sense} for line, sense in senses_by_id.items()]
    return sense_tagger.import_labels(corpus, write_rows(rows), "bank")

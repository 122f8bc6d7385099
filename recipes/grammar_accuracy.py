"""How often each grammatical field is right, on 200 model-labelled lines.

Work on the patterns with --tuning. The other 200 lines are for reporting only.
"""

import argparse
from collections import Counter
from pathlib import Path

from bundled_data import CORPORA, read_tsv

from sense_tagger.cli.output import print_table
from sense_tagger.corpus.concordance import find_lines
from sense_tagger.corpus.formats import read_documents
from sense_tagger.corpus.sources import Reading, list_sources
from sense_tagger.lines import GRAMMAR_FIELDS
from sense_tagger.model.grammar import describe
from sense_tagger.report.figures import with_limits
from sense_tagger.statistics.intervals import proportion
from sense_tagger.words import Word

TEXTS = ("gutenberg/cache", "studies/state-of-the-union.zip")


def compared(data: Path, file: str, pipeline: str) -> list[tuple[dict[str, str], dict[str, str]]]:
    """For each line, its labels and the parser's fields."""
    labels = {row["id"]: row for row in read_tsv(CORPORA / "labels" / file)}
    word = Word("any", tuple({row["form"] for row in labels.values()}), pipeline=pipeline)
    sources = (source for name in TEXTS for source in list_sources(data / name))
    documents = (each for source in sources for each in read_documents(source, Reading()))
    lines = [line for each in documents for line in find_lines(each, word) if line.id in labels]
    if len(lines) < len(labels):
        raise SystemExit("Some labels match no line; is --data the right edition?")
    found = describe(word, lines, GRAMMAR_FIELDS)
    return [(labels[line.id], fields) for line, fields in zip(lines, found, strict=True)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--pipeline", default="", help="Default: en_core_web_sm.")
    parser.add_argument("--tuning", action="store_true", help="Use the patterns' own lines.")
    options = parser.parse_args()
    file = "grammar-tuning.tsv" if options.tuning else "grammar-check.tsv"
    pairs = compared(options.data, file, options.pipeline)
    right = {name: sum(ours[name] == x[name] for ours, x in pairs) for name in GRAMMAR_FIELDS}
    print_table(
        ("field", f"right, of {len(pairs)}", "95% interval"),
        ((name, n, with_limits(proportion(n, len(pairs)))) for name, n in right.items()),
    )
    for name in ("pos", "construction", "negated"):
        truly, given = (Counter(pair[side][name] for pair in pairs) for side in (0, 1))
        both = Counter(ours[name] for ours, x in pairs if ours[name] == x[name])
        values = sorted({*truly, *given}, key=lambda value: (-truly[value], value))
        print()
        print_table(
            (name, "lines that have it", "lines given it", "both"),
            ((value, truly[value], given[value], both[value]) for value in values),
        )


if __name__ == "__main__":
    main()

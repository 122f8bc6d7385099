"""Time `tag`, and watch its memory, on corpora of 1 to 100 million words.

    python recipes/scale.py --data DATA [--millions 1 10 100] [--formats text xml] [--keep FOLDER]

The corpora are PHILO's sentences, shuffled, at the BNC's rate of hits. A word beside each hit is
drawn at random, so that windows do not repeat and the cache cannot help.
"""

import argparse
import os
import random
import re
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from xml.sax.saxutils import escape

import psutil

from sense_tagger.corpus.concordance import find_hits, running_text
from sense_tagger.corpus.formats import read_documents
from sense_tagger.corpus.sources import Reading, list_sources
from sense_tagger.words import built_in_words

FILES_PER_MILLION, HITS_PER_MILLION = 40, 1900
HEADER = (
    '<bncDoc xml:id="{key}"><teiHeader><fileDesc><titleStmt><title>{key}</title></titleStmt>'
    '</fileDesc></teiHeader>\n<wtext type="ACPROSE"><div level="1">\n'
)


def as_xml(text: str) -> str:
    """As bulky as the BNC's own markup, which has three attributes on every word."""
    return "".join(
        f'<w c5="NN1" hw="{word.strip().lower()}" pos="SUBST">{word}</w>'
        if word
        else f'<c c5="PUN">{escape(mark)}</c>'
        for word, mark in re.findall(r"(\w+ ?)|(\W ?)", text)
    )


class Sentences:
    def __init__(self, data: Path, xml: bool) -> None:
        self.xml, self.random = xml, random.Random(0)
        self.write = as_xml if xml else str
        books = (
            running_text(book.text[start:end])
            for source in list_sources(data / "gutenberg" / "cache")
            for book in read_documents(source, Reading())
            for start, end in book.body or ()
        )
        words, plain, self.with_hit = built_in_words().values(), [], []
        for sentence in re.findall(r"[A-Z][^.?!\n]{40,400}[.?!]", "\n".join(books)):
            hits = [hit for word in words for hit in find_hits(sentence, word)]
            if len(hits) == 1:
                self.with_hit.append((sentence[: hits[0][0]], sentence[hits[0][0] :]))
            elif not hits:
                plain.append(sentence)
        plain = self.random.sample(plain, 20_000)
        self.length = sum(len(sentence.split()) for sentence in plain) / len(plain)
        self.fillers = sorted(set(re.findall(r"\b[a-z]{4,8}\b", " ".join(plain))))
        self.plain = [self.write(f"{sentence} ") for sentence in plain]

    def file(self, key: str, hits: int) -> str:
        size = round(10**6 / FILES_PER_MILLION / self.length)
        chosen = self.random.choices(self.plain, k=size - hits) + [
            self.write(f"{left}{self.random.choice(self.fillers)} {right} ")
            for left, right in self.random.choices(self.with_hit, k=hits)
        ]
        self.random.shuffle(chosen)
        paragraphs = (chosen[first : first + 5] for first in range(0, size, 5))
        if not self.xml:
            return "\n\n".join(map("".join, paragraphs))
        body = "".join(f"""<p><s n="1">{'</s><s n="1">'.join(p)}</s></p>\n""" for p in paragraphs)
        return f"{HEADER.format(key=key)}{body}</div></wtext></bncDoc>"


def write_corpus(sentences: Sentences, millions: int, folder: Path) -> None:
    folder.mkdir(parents=True)
    for number in range(millions * FILES_PER_MILLION):
        text = sentences.file(f"T{number}", round(HITS_PER_MILLION / FILES_PER_MILLION))
        name = f"T{number}.{'xml' if sentences.xml else 'txt'}"
        (folder / name).write_text(text, encoding="utf-8")


def time_tag(folder: Path, cache: Path) -> tuple[float, float, int]:
    """Seconds, the most megabytes in memory, and lines written."""
    command = [sys.executable, "-m", "sense_tagger", "tag", "corpus", "-o", "tagged.tsv"]
    environment = os.environ | {"SENSE_TAGGER_CACHE": str(cache)}
    shutil.rmtree(cache / "vectors", ignore_errors=True)
    start, peak = time.perf_counter(), 0
    process = psutil.Popen(command, cwd=folder, env=environment, stdout=subprocess.DEVNULL)
    while process.poll() is None:
        with suppress(psutil.NoSuchProcess):
            peak = max(peak, process.memory_info().rss)
        time.sleep(0.1)
    took = time.perf_counter() - start
    with (folder / "tagged.tsv").open("rb") as rows:
        return took, peak / 10**6, sum(b"\tmodel" in row for row in rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the evaluation data's folder")
    parser.add_argument("--millions", type=int, nargs="+", default=[1, 10, 100])
    parser.add_argument("--formats", nargs="+", choices=["text", "xml"], default=["text", "xml"])
    parser.add_argument("--keep", type=Path, help="leave the corpora, workspaces and cache here")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        root = (arguments.keep or Path(scratch)).resolve()
        (root / "warm" / "corpus").mkdir(parents=True, exist_ok=True)
        (root / "warm" / "corpus" / "a.txt").write_text("I saw that she was aware of it.")
        # The encoder is converted once on each machine, which is no part of the rate.
        time_tag(root / "warm", root / "cache")
        for format in arguments.formats:
            sentences = Sentences(arguments.data, xml=format == "xml")
            for millions in arguments.millions:
                folder = root / f"{format}-{millions}"
                write_corpus(sentences, millions, folder / "corpus")
                took, peak, lines = time_tag(folder, root / "cache")
                figures = f"{lines:,} lines, {took:.0f} s, {peak:.0f} MB"
                print(f"{format}, {millions} million words: {figures}", flush=True)


if __name__ == "__main__":
    main()

"""Time sense-tagger beside BERT-base in one run, with the same threads, on real sentences.

    python recipes/benchmark.py --data DATA [--device cuda] [--json]

The sentences are from the test-only books and from the BNC. Our component caches no vector.
"""

import argparse
import json
import random
import statistics
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import spacy
import torch
import transformers
from bundled_data import bnc_labels, book_labels

import sense_tagger
from sense_tagger.cli.output import print_table
from sense_tagger.corpus.concordance import running_text
from sense_tagger.corpus.formats import read_documents
from sense_tagger.corpus.sources import Reading, list_sources
from sense_tagger.lines import Label
from sense_tagger.model.runners import thread_count
from sense_tagger.model.windows import sentence_window
from sense_tagger.words import built_in_words

BERT = "google-bert/bert-base-uncased"
BOOK = "5827"


def seconds(work: Callable[..., Any], *arguments: Any) -> float:
    start = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - start


def sentences(labels: Iterable[Label], size: int) -> list[str]:
    windows = (sentence_window(label.line, 200, 200) for label in labels)
    texts = sorted({f"{left} {target}{right}".strip() for left, target, right in windows})
    return random.Random(0).sample(texts, min(size, len(texts)))


class PlainBert:
    """Its fair best: sorted by length, in batches, with no gradients, and on a GPU in halves."""

    def __init__(self, device: str) -> None:
        self.tokenizer = transformers.AutoTokenizer.from_pretrained(BERT)
        model = transformers.AutoModel.from_pretrained(BERT).to(device).eval()
        self.model, self.batch = (model.half(), 256) if device == "cuda" else (model, 32)

    def __call__(self, texts: list[str]) -> None:
        rows = sorted(self.tokenizer(texts, truncation=True)["input_ids"], key=len)
        with torch.inference_mode():
            for first in range(0, len(rows), self.batch):
                part = {"input_ids": rows[first : first + self.batch]}
                batch = self.tokenizer.pad(part, return_tensors="pt").to(self.model.device)
                self.model(**batch).last_hidden_state[:, 1].cpu()


def book_paragraphs(data: Path) -> list[str]:
    (source,) = list_sources(data / "gutenberg" / "cache" / "epub" / BOOK / f"pg{BOOK}.txt")
    (book,) = read_documents(source, Reading())
    body = "\n\n".join(book.text[start:end] for start, end in book.body or ())
    return running_text(body).strip().split("\n")


def measure(data: Path, device: str, size: int) -> list[dict[str, Any]]:
    nlp, bert = sense_tagger.load(device=device), PlainBert(device)

    def ours(texts: list[str]) -> None:
        list(nlp.pipe(texts))

    words = built_in_words().values()
    books = [label for word in words for label in book_labels(data, word, "philo-test-books.tsv")]
    kinds = {"book": books, "BNC": list(bnc_labels(data, built_in_words()["see"]))}
    rows = []
    for kind, labels in kinds.items():
        texts = sentences(labels, size)
        bert(texts[:32])
        ours(["I saw that she was aware of it."])
        times = (seconds(ours, texts), seconds(bert, texts))
        rows.append((f"nlp.pipe on {len(texts)} {kind} sentences", *times))
    pairs = [(seconds(nlp, text), seconds(bert, [text])) for text in sentences(books, 60)]
    own, berts = map(statistics.median, zip(*pairs, strict=True))
    rows.append(("one sentence, warm (median)", own, berts))

    if device == "cpu":
        peer, paragraphs = spacy.blank("en"), book_paragraphs(data)
        peer.add_pipe("transformer", config={"model": {"name": BERT}})
        peer.initialize()
        by_length = sorted(paragraphs, key=len)
        theirs = seconds(lambda: sum(1 for _ in peer.pipe(by_length, batch_size=16)))
        rows.append(("a whole book, beside spacy-transformers", seconds(ours, paragraphs), theirs))
    return [{"work": w, "ours": a, "peer": b, "ratio": b / a} for w, a, b in rows]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the evaluation data's folder")
    parser.add_argument("--device", choices=["cpu", "cuda"], default="cpu")
    parser.add_argument("--sentences", type=int, default=700, help="of each kind, at most")
    parser.add_argument("--json", action="store_true")
    arguments = parser.parse_args()
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    torch.set_num_threads(thread_count())
    rows = measure(arguments.data, arguments.device, arguments.sentences)
    if arguments.json:
        print(json.dumps({"threads": thread_count(), "rows": rows}, indent=2))
        return
    print_table(
        (f"work, on {thread_count()} threads", "ours, s", "peer, s", "ratio"),
        ((r["work"], f"{r['ours']:.3g}", f"{r['peer']:.3g}", f"{r['ratio']:.1f}") for r in rows),
    )


if __name__ == "__main__":
    main()

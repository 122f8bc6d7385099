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
from benchmark_peers import BERT, OnnxBert, Peer, TorchBert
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

BOOK = "5827"


def seconds(work: Callable[..., Any], *arguments: Any) -> float:
    start = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - start


def sentences(labels: Iterable[Label], size: int) -> list[str]:
    windows = (sentence_window(label.line, 200, 200) for label in labels)
    texts = sorted({f"{left} {target}{right}".strip() for left, target, right in windows})
    return random.Random(0).sample(texts, min(size, len(texts)))


def book_paragraphs(data: Path) -> list[str]:
    (source,) = list_sources(data / "gutenberg" / "cache" / "epub" / BOOK / f"pg{BOOK}.txt")
    (book,) = read_documents(source, Reading())
    body = "\n\n".join(book.text[start:end] for start, end in book.body or ())
    return running_text(body).strip().split("\n")


def compared(work: str, ours: float, peer: float, onnx: float | None = None) -> dict[str, Any]:
    """`peer` is BERT-base in torch, and `onnx` is BERT-base at eight bits in ONNX Runtime."""
    row = {"work": work, "ours": ours, "peer": peer, "ratio": peer / ours}
    return row | {"onnx": onnx, "onnx_ratio": onnx and onnx / ours}


def measure(data: Path, device: str, size: int, book: bool) -> list[dict[str, Any]]:
    nlp = sense_tagger.load(device=device)
    peers: list[Peer] = [TorchBert(device), *([OnnxBert()] if device == "cpu" else [])]

    def ours(texts: list[str]) -> None:
        list(nlp.pipe(texts))

    words = built_in_words().values()
    books = [label for word in words for label in book_labels(data, word, "philo-test-books.tsv")]
    kinds = {"book": books, "BNC": list(bnc_labels(data, built_in_words()["see"]))}
    rows = []
    for kind, labels in kinds.items():
        texts = sentences(labels, size)
        for peer in peers:
            peer(texts[:32])
        ours(["I saw that she was aware of it."])
        times = [seconds(ours, texts), *(seconds(peer, texts) for peer in peers)]
        rows.append(compared(f"nlp.pipe on {len(texts)} {kind} sentences", *times))
    alone = [
        (seconds(nlp, text), *(seconds(peer, [text]) for peer in peers))
        for text in sentences(books, min(size, 60))
    ]
    medians = map(statistics.median, zip(*alone, strict=True))
    rows.append(compared("one sentence, warm (median)", *medians))

    if device == "cpu" and book:
        pipeline, paragraphs = spacy.blank("en"), book_paragraphs(data)
        pipeline.add_pipe("transformer", config={"model": {"name": BERT}})
        pipeline.initialize()
        by_length = sorted(paragraphs, key=len)
        theirs = seconds(lambda: sum(1 for _ in pipeline.pipe(by_length, batch_size=16)))
        own = seconds(ours, paragraphs)
        rows.append(compared("a whole book, beside spacy-transformers", own, theirs))
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the evaluation data's folder")
    parser.add_argument("--device", choices=["cpu", "cuda"], default="cpu")
    parser.add_argument("--sentences", type=int, default=700, help="of each kind, at most")
    parser.add_argument("--no-book", action="store_true", help="leave out the slowest row")
    parser.add_argument("--json", action="store_true")
    arguments = parser.parse_args()
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    torch.set_num_threads(thread_count())
    rows = measure(arguments.data, arguments.device, arguments.sentences, not arguments.no_book)
    if arguments.json:
        print(json.dumps({"threads": thread_count(), "rows": rows}, indent=2))
        return
    figures = {"ours": ".3g", "peer": ".3g", "ratio": ".1f", "onnx": ".3g", "onnx_ratio": ".1f"}
    print_table(
        (f"work, on {thread_count()} threads", "ours, s", "torch, s", "ratio", "ONNX, s", "ratio"),
        (
            (row["work"], *(format(row[x], how) if row[x] else "" for x, how in figures.items()))
            for row in rows
        ),
    )


if __name__ == "__main__":
    main()

"""`similar`: the lines of a corpus that use a word most as a given text does."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from heapq import nlargest
from itertools import chain

import numpy as np

from sense_tagger.corpus.concordance import find_lines
from sense_tagger.errors import SenseTaggerError
from sense_tagger.learning.steady_sample import steady_sample
from sense_tagger.lines import Document, Line
from sense_tagger.loop.answers import tagged_lines
from sense_tagger.loop.models import model_for
from sense_tagger.model.device import using_device
from sense_tagger.model.encoder import Encoder, chunks, get_encoder
from sense_tagger.model.tagger import encoder_of
from sense_tagger.progress import log, progress_bar
from sense_tagger.words import Word
from sense_tagger.workspace.dataset import Dataset
from sense_tagger.workspace.models import ModelName
from sense_tagger.workspace.opening import CorpusName, check_one_word, open_corpus
from sense_tagger.workspace.store import WorkspacePath, open_workspace

_LINES_FOR_SCALE = 1000
_MARKED = re.compile(r"\[([^\[\]]+)\]")


@dataclass(frozen=True)
class Neighbour:
    line: Line
    # The cosine, measured from the corpus's average use of the word.
    similarity: float
    # All None while the word has no model.
    sense: str | None = None
    group: str | None = None
    source: str | None = None


@dataclass(frozen=True)
class Similar:
    corpus: str
    word: str
    # The model's answer for the text itself.
    sense: str | None
    lines: list[Neighbour]


def _without_brackets(text: str, mark: re.Match[str]) -> Document:
    start, end = mark.span()
    return Document("", text[:start] + mark[1] + text[end:], targets=((start, end - 2),))


def _uses_in(text: str, words: Sequence[Word]) -> list[Line]:
    """The use in [square brackets] if there is one, else all."""
    marked = (_without_brackets(text, mark) for mark in _MARKED.finditer(text))
    for document in chain(marked, [Document("", text)]):
        if uses := [line for word in words for line in find_lines(document, word)]:
            return uses
    raise SenseTaggerError(
        f"The text has no form of {' or '.join(repr(word.name) for word in words)}; use one, or "
        "add its word with: sense-tagger word add WORD"
    )


def _scored(dataset: Dataset, query: Line, encoder: Encoder) -> Iterator[tuple[float, Line]]:
    """Each wording once. All uses of a word share most of their vector, which is taken off."""
    sample = steady_sample(dataset.lines(), _LINES_FOR_SCALE)
    vectors = encoder.encode(sample)
    # The added terms keep a corpus of a line or two from leaving nothing to compare.
    mean, spread = vectors.sum(axis=0) / (len(sample) + 1), vectors.std(axis=0) + 0.05

    def directions(lines: Sequence[Line]) -> np.ndarray:
        scaled = (encoder.encode(lines) - mean) / spread
        return scaled / np.linalg.norm(scaled, axis=1, keepdims=True)

    (wanted,), seen = directions([query]), set()
    with progress_bar("Comparing", dataset.size) as advance:
        for chunk in chunks(dataset.lines()):
            for score, line in zip((directions(chunk) @ wanted).tolist(), chunk, strict=True):
                if line.wording not in seen:
                    seen.add(line.wording)
                    yield round(score, 4), line
            advance(len(chunk))


def similar(
    text: str,
    corpus: CorpusName,
    word: str | None = None,
    *,
    n: int = 10,
    model: ModelName = None,
    device: str = "auto",
    workspace: WorkspacePath = None,
) -> Similar:
    """The `n` nearest lines, each with its label's sense, else the model's."""
    with using_device(device), open_workspace(workspace) as store:
        uses = _uses_in(text, store.words(word))
        check_one_word(list(dict.fromkeys(line.word for line in uses)))
        if len(uses) > 1:
            log.info("Comparing the text's first use; mark another with [square brackets].")
        (dataset,) = open_corpus(store, corpus, uses[0].word)
        tagger = model_for(dataset, model)
        encoder = get_encoder(encoder_of(tagger, dataset.word))
        best = nlargest(n, _scored(dataset, uses[0], encoder), lambda pair: pair[0])
        if not tagger:
            return Similar(*dataset.key, None, [Neighbour(x, s) for s, x in best])
        rows = tagged_lines([(dataset, tagger)], (line for _, line in best), len(best))
        neighbours = [
            Neighbour(row.line, score, row.answer, row.group, row.source)
            for row, (score, _) in zip(rows, best, strict=True)
        ]
        return Similar(*dataset.key, tagger.predict(uses[:1])[0].sense, neighbours)

"""The `sense_tagger` factory, and the pipe that it builds."""

import io
import shutil
import tempfile
import zipfile
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.training import Example
from thinc.api import Model, Optimizer, noop

from sense_tagger.component.base import BatchComponent
from sense_tagger.component.extensions import prediction_of, register_extensions
from sense_tagger.component.hits import Hit, find_in_docs, gold_hits
from sense_tagger.component.listening import Listening
from sense_tagger.errors import SenseTaggerError
from sense_tagger.files import cache_folder, written_whole
from sense_tagger.lines import SPANS_KEY, digest, pack_prediction, unpack_prediction
from sense_tagger.model.device import using_device
from sense_tagger.model.features import encode
from sense_tagger.model.grammar import with_parts_of_speech
from sense_tagger.model.settings import settings_for
from sense_tagger.model.tagger import Tagger, decide, load_model
from sense_tagger.words import DATA
from sense_tagger.workspace.models import taggers_in_use
from sense_tagger.workspace.store import Workspace

if TYPE_CHECKING:
    from sense_tagger.component.training import HeadTrainer

_EXAMPLES_TO_START_FROM = 1000

register_extensions()


@Language.factory(
    "sense_tagger",
    assigns=["doc.spans"],
    default_config={"model": None, "workspace": None, "words": None, "device": "auto"}
    | {"listener": None, "learn_rate": 0.001},
    default_score_weights={"sense_group_acc": 1.0, "sense_acc": 0.0},
)
def make_sense_tagger(
    nlp: Language,
    name: str,
    model: str | None,
    workspace: str | None,
    words: list[str] | None,
    device: str,
    listener: Model | None,
    learn_rate: float,
) -> "SenseTagger":
    listening = Listening(nlp, listener) if listener else None
    return SenseTagger(nlp, name, model, workspace, words, device, listening, learn_rate)


class SenseTagger(BatchComponent):
    """Tags each use of its words in `doc.spans["senses"]`."""

    is_trainable = True

    def __init__(
        self,
        nlp: Language,
        name: str,
        source: str | None,
        workspace: str | None,
        words: Sequence[str] | None,
        device: str,
        listening: Listening | None,
        learn_rate: float,
    ) -> None:
        self._nlp, self.name, self.listening = nlp, name, listening
        # spaCy links a listener to its transformer by walking a component's `model`.
        self.model = listening.model if listening else noop()
        self._source, self._workspace, self._words = source, workspace, words
        self._device, self._learn_rate = device, learn_rate
        self._trainers: dict[str, HeadTrainer] = {}

    def _open_workspace(self) -> closing[Workspace]:
        """With none named, the package's own data stands in: built-in words, and no saved model."""
        workspace = Workspace(self._workspace or DATA, create=False)
        if self._workspace and not workspace.exists:
            raise SenseTaggerError(
                f"There is no workspace at {workspace.folder}; give the folder that `teach` or "
                "`train` used, or none for the bundled models."
            )
        return closing(workspace)

    @cached_property
    def taggers(self) -> dict[str, Tagger]:
        """Read on first use, as `spacy.load` builds the pipe before it brings the saved heads."""
        with self._open_workspace() as workspace:
            return taggers_in_use(workspace, self._words, self._source)

    def _vectors(
        self, docs: list[Doc], hits: dict[str, list[Hit]], training: bool = False
    ) -> tuple[dict[str, np.ndarray], Callable[[dict[str, np.ndarray]], None]]:
        """Each word's vectors, and the way to send their gradients back."""
        if self.listening:
            self.listening.check(self.taggers.values())
            return self.listening.vectors(docs, hits, training)
        with using_device(self._device):
            vectors = {
                word: self.taggers[word].encode([hit.line for hit in own], cached=training)
                for word, own in hits.items()
                if own
            }
        return vectors, lambda gradients: None

    def _tag(self, docs: list[Doc]) -> list[Doc]:
        hits = find_in_docs(docs, [tagger.word for tagger in self.taggers.values()])
        spans: list[list[Span]] = [[] for _ in docs]
        for word, vectors in self._vectors(docs, hits)[0].items():
            tagger = self.taggers[word]
            lines, found = [hit.line for hit in hits[word]], tagger.probabilities_of(vectors)
            answers = decide(tagger.word, with_parts_of_speech(tagger.word, lines, found, False))
            for (place, span, _), answer in zip(hits[word], answers, strict=True):
                span.label_, span.kb_id_, span.id_ = answer.sense, word, pack_prediction(answer)
                spans[place].append(span)
        for doc, own in zip(docs, spans, strict=True):
            # Another component of ours may have tagged other words.
            earlier = filter(prediction_of, doc.spans.get(SPANS_KEY, ()))
            own += (span for span in earlier if span.kb_id_ not in self.taggers)
            doc.spans[SPANS_KEY] = sorted(own, key=lambda span: (span.start, span.end))
        return docs

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        from_nothing: bool = False,
    ) -> None:
        """Keeps the heads that it has, unless told to start anew or listening to a transformer."""
        if not from_nothing and not self.listening:
            return
        from sense_tagger.component.training import untrained_tagger

        examples, taggers = list(islice(get_examples(), _EXAMPLES_TO_START_FROM)), {}
        with self._open_workspace() as workspace:
            words = workspace.words(self._words)
        for word in words:
            lines = [hit.line for hit, _ in gold_hits(examples, word)]
            if lines and self.listening:
                # A transformer that is being trained has no fixed scale to standardise by.
                listened = self.listening.settings()
                unit = np.array([[-1.0], [1.0]], np.float32).repeat(listened.width, axis=1)
                taggers[word.name] = untrained_tagger(word, listened, unit)
            elif lines:
                with using_device(self._device):
                    vectors = encode(settings_for(word), lines)
                taggers[word.name] = untrained_tagger(word, settings_for(word), vectors)
        if not taggers:
            raise SenseTaggerError(
                f"No training example labels a use of {' or '.join(w.name for w in words)}; put "
                f"spans labelled with senses or groups in doc.spans['{SPANS_KEY}']."
            )
        self._set_taggers(taggers)

    def _set_taggers(self, taggers: dict[str, Tagger]) -> None:
        self.taggers = taggers
        self._trainers = {}

    def update(
        self,
        examples: Iterable[Example],
        *,
        drop: float = 0.0,
        sgd: Optimizer | None = None,
        losses: dict[str, float] | None = None,
    ) -> dict[str, float]:
        from sense_tagger.component.training import HeadTrainer

        examples, losses = list(examples), {} if losses is None else losses
        if not self._trainers:
            self._trainers = {word: HeadTrainer(each) for word, each in self.taggers.items()}
            self.taggers = {word: trainer.tagger for word, trainer in self._trainers.items()}
        gold = {word: list(gold_hits(examples, each.word)) for word, each in self.taggers.items()}
        hits = {word: [hit for hit, _ in pairs] for word, pairs in gold.items()}
        vectors, backpropagate = self._vectors([each.predicted for each in examples], hits, True)
        gradients = {}
        losses.setdefault(self.name, 0.0)
        for word, own in vectors.items():
            labels = [label for _, label in gold[word]]
            loss, gradients[word] = self._trainers[word].backpropagate(own, labels, drop)
            losses[self.name] += loss
        backpropagate(gradients)
        if sgd:
            self.finish_update(sgd)
        return losses

    def finish_update(self, sgd: Optimizer) -> None:
        """A new head needs a far higher rate than the one with which `sgd` tunes a transformer."""
        for trainer in self._trainers.values():
            trainer.step(self._learn_rate)

    def score(self, examples: Iterable[Example], **options: Any) -> dict[str, float | None]:
        """Accuracy on the labelled hits, less those that a saved head lists as learned."""
        examples, by_group, by_sense = list(examples), [], []
        for tagger in self.taggers.values():
            word = tagger.word
            predicted = {
                (place, span.start): unpack_prediction(span.id_)
                for place, example in enumerate(examples)
                for span in example.predicted.spans.get(SPANS_KEY, ())
                if span.kb_id_ == word.name
            }
            for hit, label in gold_hits(examples, word):
                answer = predicted.get((hit.doc, hit.span.start))
                if answer and not tagger.has_learned(hit.line):
                    by_group.append(answer.group in {word.group_of[s] for s in label.senses})
                    by_sense += [answer.sense in label.senses] * (len(label.senses) == 1)
        shares = {"sense_group_acc": by_group, "sense_acc": by_sense}
        return {name: float(np.mean(right)) if right else None for name, right in shares.items()}

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        for stale in load_model(Path(path)).keys() - self.taggers.keys():
            shutil.rmtree(Path(path) / stale)
        for tagger in self.taggers.values():
            tagger.save(Path(path))

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> Self:
        if not (taggers := load_model(Path(path))):
            raise SenseTaggerError(f"{path} holds no head; copy the whole pipeline's folder again.")
        self._set_taggers(taggers)
        return self

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        with tempfile.TemporaryDirectory() as folder:
            self.to_disk(f"{folder}/model")
            return Path(shutil.make_archive(f"{folder}/all", "zip", f"{folder}/model")).read_bytes()

    def from_bytes(self, data: bytes, *, exclude: Iterable[str] = ()) -> Self:
        # Kept in the cache, since the encoder reads its adapter from a file when first needed.
        folder = cache_folder("pipelines") / digest(data.hex(), 16)
        if not folder.exists():
            with written_whole(folder) as draft, zipfile.ZipFile(io.BytesIO(data)) as archive:
                archive.extractall(draft)
        return self.from_disk(folder)

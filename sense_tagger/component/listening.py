"""Take vectors from a pipeline's spacy-transformers `transformer`, in place of our own encoder."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc
from thinc.api import Model, to_numpy

from sense_tagger.component.hits import Hit
from sense_tagger.errors import SenseTaggerError
from sense_tagger.model.features import ListenerSettings
from sense_tagger.model.tagger import Tagger

ByWord = dict[str, np.ndarray]


class Listening:
    def __init__(self, nlp: Language, model: Model) -> None:
        self._nlp, self.model = nlp, model

    def settings(self) -> ListenerSettings:
        wanted = self.model.get_ref("listener").upstream_name  # type: ignore[attr-defined]
        pipes: list[tuple[str, Any]] = self._nlp.components
        for name, pipe in pipes:
            if self._nlp.get_pipe_meta(name).factory == "transformer" and wanted in ("*", name):
                source = self._nlp.get_pipe_config(name)["model"]["name"]
                return ListenerSettings(str(source), pipe.model.get_dim("nO"))
        raise SenseTaggerError(
            "This sense_tagger listens, but the pipeline has no `transformer`; add one before it, "
            "or leave `listener` out of its config."
        )

    def check(self, taggers: Iterable[Tagger]) -> None:
        own = self.settings()
        for tagger in taggers:
            if tagger.settings != own:
                raise SenseTaggerError(
                    f"The head for '{tagger.word.name}' was made for other vectors than those of "
                    f"this pipeline's {own.name}; train one here with `spacy train` and "
                    "listener.cfg, or leave `listener` out of the config."
                )

    def vectors(
        self, docs: list[Doc], hits: dict[str, list[Hit]], training: bool
    ) -> tuple[ByWord, Callable[[ByWord], None]]:
        # The library's listener would give zeros, and the head a confident answer from them.
        if not training and any(doc._.trf_data is None for doc in docs):
            raise SenseTaggerError(
                "A Doc reached sense_tagger without the transformer's output; enable `transformer` "
                "and put it earlier in the pipeline."
            )
        tokens, backpropagate = self.model(docs, is_train=training)
        vectors = {
            word: np.stack([to_numpy(tokens[hit.doc][hit.span.start]) for hit in own])
            for word, own in hits.items()
            if own
        }

        def send_back(gradients: ByWord) -> None:
            by_token = [np.zeros(array.shape, np.float32) for array in tokens]
            for word, rows in gradients.items():
                for hit, row in zip(hits[word], rows, strict=True):
                    by_token[hit.doc][hit.span.start] += row
            backpropagate([self.model.ops.xp.asarray(array) for array in by_token])

        return vectors, send_back

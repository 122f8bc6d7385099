"""The Python way in: a spaCy pipeline with the tagger, and its results as a table."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import spacy
from spacy.language import Language
from spacy.tokens import Doc

from sense_tagger.arguments import as_list
from sense_tagger.component.extensions import prediction_of
from sense_tagger.corpus.concordance import cut_context
from sense_tagger.errors import SenseTaggerError
from sense_tagger.lines import SPANS_KEY
from sense_tagger.words import is_perceptual

if TYPE_CHECKING:
    from pandas import DataFrame

# spaCy's own limit guards its parser's memory, and this pipeline has no parser.
_LONGEST_TEXT = 100_000_000
_COLUMNS = (
    *("doc", "word", "left", "target", "right", "start", "end"),
    *("sense", "group", "perceptual", "probability", "perceptual_probability"),
)


def load(
    workspace: str | Path | None = None,
    *,
    model: str | Path | None = None,
    words: Sequence[str] | str | None = None,
    language: str = "en",
    device: str = "auto",
) -> Language:
    """A tokenizer and the tagger: with the bundled models, or with those in use in a workspace."""
    nlp = spacy.blank(language)
    nlp.max_length = _LONGEST_TEXT
    paths = {"workspace": workspace, "model": model}
    config: dict[str, Any] = {key: path and str(path) for key, path in paths.items()}
    config |= {"words": as_list(words) or None}
    component: Any = nlp.add_pipe("sense_tagger", config=config | {"device": device})
    # Read now, so that a wrong path fails here, and a later `teach` changes nothing.
    _ = component.taggers
    return nlp


def to_frame(docs: Doc | Iterable[Doc]) -> "DataFrame":
    """A row for each tagged use. `doc` is the Doc's place among those given."""
    from pandas import DataFrame

    rows = []
    for place, doc in enumerate([docs] if isinstance(docs, Doc) else docs):
        if not isinstance(doc, Doc):
            raise SenseTaggerError("to_frame takes tagged Docs; give it nlp.pipe(texts).")
        text = doc.text
        for span in doc.spans.get(SPANS_KEY, ()):
            if not (answer := prediction_of(span)):
                continue
            offsets = (span.start_char, span.end_char)
            where = (place, span.kb_id_, *cut_context(text, offsets, (0, len(text))), *offsets)
            row = dict(zip(_COLUMNS, where, strict=False)) | asdict(answer)
            rows.append(row | {"perceptual": is_perceptual(answer.group)})
    return DataFrame(rows, columns=_COLUMNS).astype({"perceptual": "boolean"})

"""Parse sentences with spaCy, each of them once."""

import json
from collections.abc import Iterable
from functools import lru_cache

import spacy
from spacy.language import Language
from spacy.tokens import Doc

from sense_tagger.caches import Cache
from sense_tagger.errors import SenseTaggerError
from sense_tagger.grammar.pipelines import Pipeline

# The first costs a third of the time, and the second would ask for a parse in its turn.
_NOT_NEEDED = ["ner", "sense_tagger"]


@lru_cache(maxsize=2)
def load(pipeline: Pipeline) -> Language:
    try:
        return spacy.load(pipeline.name, exclude=_NOT_NEEDED)
    except (OSError, ValueError, ImportError) as error:
        cause = str(error).strip().partition("\n")[0]
        raise SenseTaggerError(
            f"spaCy cannot load {pipeline.name} ({cause}); install it again."
        ) from error


def _packed(doc: Doc) -> bytes:
    columns = {
        "words": [token.text for token in doc],
        "spaces": [bool(token.whitespace_) for token in doc],
        "lemmas": [token.lemma_.lower() or token.lower_ for token in doc],
        "pos": [token.pos_ for token in doc],
        "tags": [token.tag_ for token in doc],
        "heads": [token.head.i for token in doc],
        "deps": [token.dep_ for token in doc],
    }
    return json.dumps(columns, separators=(",", ":")).encode()


def parse(pipeline: Pipeline, sentences: Iterable[str], cached: bool) -> dict[str, Doc]:
    """With `cached=False` nothing is read from disk or written to it."""
    nlp, keys = load(pipeline), [(text,) for text in dict.fromkeys(sentences)]
    cache = Cache("parses", pipeline.key) if cached else None
    known = cache.read(keys) if cache else {}
    missing = [key for key in keys if key not in known]
    docs = nlp.pipe((text for (text,) in missing), batch_size=64)
    new = dict(zip(missing, map(_packed, docs), strict=True))
    if cache:
        cache.write(new)
    return {text: Doc(nlp.vocab, **json.loads(x)) for (text,), x in (known | new).items()}

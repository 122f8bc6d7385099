"""What the parser says of each target: its part of speech, construction, object and negation."""

import json
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from sense_tagger.caches import Cache
from sense_tagger.grammar.pipelines import Pipeline
from sense_tagger.lines import digest
from sense_tagger.words import DATA

if TYPE_CHECKING:
    from spacy.tokens import Doc, Token

    from sense_tagger.grammar.patterns import Patterns

# Raise this when the same parse and patterns would give other fields.
_VERSION = 1

# Its text before the target, the target, and its text after.
Sentence = tuple[str, str, str]


def _patterns_file(pipeline: Pipeline) -> Path:
    return DATA / "grammar" / f"{pipeline.language}.toml"


@lru_cache(maxsize=2)
def _patterns(pipeline: Pipeline) -> "Patterns":
    from sense_tagger.grammar.parsing import load
    from sense_tagger.grammar.patterns import Patterns

    return Patterns(_patterns_file(pipeline), load(pipeline).vocab)


def _target(doc: "Doc", sentence: Sentence) -> "Token":
    """Of a phrase, the word that the others depend on."""
    left, target, _ = map(len, sentence)
    span = doc.char_span(left, left + target, alignment_mode="expand")
    return (span or doc[:]).root


def _analyse(
    pipeline: Pipeline, sentences: Sequence[Sentence], cached: bool
) -> dict[Sentence, bytes]:
    # Imported here because spaCy takes seconds to load, and is not needed for known sentences.
    from sense_tagger.grammar.parsing import parse

    docs, found = parse(pipeline, map("".join, sentences), cached), {}
    patterns = _patterns(pipeline) if _patterns_file(pipeline).exists() else None
    for sentence in sentences:
        target = _target(docs["".join(sentence)], sentence)
        fields = {"pos": target.pos_} if target.pos_ else {}
        fields |= patterns.fields(target) if patterns and target.dep_ else {}
        found[sentence] = json.dumps(fields).encode()
    return found


def read_fields(
    pipeline: Pipeline, sentences: Sequence[Sentence], cached: bool = True
) -> list[dict[str, str]]:
    """A field is missing where the pipeline has no part for it, or its language no patterns."""
    file = _patterns_file(pipeline)
    made_by = f"{_VERSION}{pipeline.key}{file.exists() and file.read_text(encoding='utf-8')}"
    cache = Cache("grammar", digest(made_by, 16)) if cached else None
    known = cache.read(sentences) if cache else {}
    if missing := [each for each in dict.fromkeys(sentences) if each not in known]:
        known |= (new := _analyse(pipeline, missing, cached))
        if cache:
            cache.write(new)
    return [json.loads(known[sentence]) for sentence in sentences]

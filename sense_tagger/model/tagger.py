"""A word's model: an encoder's settings and a trained head, saved as safetensors and JSON."""

import json
import shutil
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load_file, save_file

from sense_tagger.errors import SenseTaggerError, check_format
from sense_tagger.lines import Line, Prediction, wording_of
from sense_tagger.model.encoder import chunks
from sense_tagger.model.features import Features, encode, features_from_dict, features_to_dict
from sense_tagger.model.grammar import with_parts_of_speech
from sense_tagger.model.network import Network, logits, softmax
from sense_tagger.model.settings import EncoderSettings, settings_for
from sense_tagger.progress import progress_bar
from sense_tagger.words import NON_PERCEPTUAL, PERCEPTUAL, Word

FORMAT = 1
_ADAPTER = "adapter-{}.safetensors"

Outputs = tuple[tuple[str, ...], ...]


def membership(names: Iterable[str], sets: Iterable[Iterable[str]]) -> np.ndarray:
    """A row a set and a column a name: whether the set has the name."""
    names = list(names)
    rows = [[name in members for name in names] for members in sets]
    return np.array(rows, bool).reshape(len(rows), len(names))


def group_probabilities(word: Word, probabilities: np.ndarray) -> np.ndarray:
    return probabilities @ membership(word.sense_names, word.groups.values()).T


def allowed_outputs(word: Word, outputs: Outputs, labels: Iterable[Iterable[str]]) -> np.ndarray:
    """A row for each label's set of senses, marking the outputs that stand for any of them."""
    stands_for = membership(word.sense_names, map(word.remaining, outputs))
    return membership(word.sense_names, labels) @ stands_for.T


def decide(word: Word, probabilities: np.ndarray) -> list[Prediction]:
    """The group comes first, since shares are counted by it; then the sense within the group."""
    groups, members = list(word.groups), membership(word.sense_names, word.groups.values())
    by_group = group_probabilities(word, probabilities).clip(max=1)
    best = by_group.argmax(axis=1)
    within = np.where(members[best], probabilities, -1)
    senses = within.argmax(axis=1)
    # Senses that no label ever told apart tie exactly, and naming one would be a guess.
    tied = (within == within.max(axis=1, keepdims=True)).sum(axis=1) > 1
    perceptual = groups.index(PERCEPTUAL) if PERCEPTUAL in groups else None
    return [
        Prediction(
            groups[group] if tie else word.sense_names[sense],
            groups[group],
            round(row[group], 4),
            round(row[perceptual], 4)
            if perceptual is not None and groups[group] in (PERCEPTUAL, NON_PERCEPTUAL)
            else None,
        )
        for sense, tie, group, row in zip(senses, tied, best, by_group.tolist(), strict=True)
    ]


@dataclass(frozen=True, eq=False)
class Tagger:
    word: Word
    settings: Features
    network: Network
    # The senses that each of the network's outputs stood for when it was trained.
    outputs: Outputs
    # The ids of the lines that it, or the head that it was retrained from, has learned.
    trained_on: frozenset[str] = frozenset()
    # How it was made: head, options, and a digest of the labels.
    about: Mapping[str, Any] = field(default_factory=dict)
    name: str = ""

    @cached_property
    def _to_senses(self) -> np.ndarray:
        """Shares each output's probability among today's senses, after renames and merges."""
        shares = membership(self.word.sense_names, map(self.word.remaining, self.outputs))
        return (shares / shares.sum(axis=1, keepdims=True).clip(min=1)).astype(np.float32)

    @cached_property
    def learned_wordings(self) -> frozenset[str]:
        return frozenset(map(wording_of, self.trained_on))

    def has_learned(self, line: Line) -> bool:
        return line.wording in self.learned_wordings

    def encode(self, lines: Sequence[Line], cached: bool = True) -> Any:
        return encode(self.settings, lines, cached)

    def probabilities_of(self, vectors: Any) -> np.ndarray:
        """A row a vector, and a column for each of the word's senses."""
        scores = logits(self.network.standardise(vectors), self.network.layers)
        # An output whose sense has been removed is no longer an answer.
        return softmax(np.where(self._to_senses.any(axis=1), scores, -1e9)) @ self._to_senses

    def probabilities(self, lines: Sequence[Line], cached: bool = True) -> np.ndarray:
        parts = [np.zeros((0, len(self.word.senses)), np.float32)]
        shown = cached and len(lines) > 200
        with progress_bar(f"Tagging '{self.word.name}'", len(lines), shown) as advance:
            for chunk in chunks(lines):
                parts.append(self.probabilities_of(self.encode(chunk, cached)))
                advance(len(chunk))
        return with_parts_of_speech(self.word, lines, np.concatenate(parts), cached)

    def predict(self, lines: Sequence[Line], cached: bool = True) -> list[Prediction]:
        return decide(self.word, self.probabilities(lines, cached))

    def save(self, model: Path) -> None:
        """Write this word's part of a model folder. The words of a model share their adapter."""
        folder = model / self.word.name
        folder.mkdir(parents=True, exist_ok=True)
        if isinstance(self.settings, EncoderSettings) and self.settings.adapter_file:
            adapter = model / _ADAPTER.format(self.settings.adapter)
            if not adapter.exists():
                shutil.copyfile(self.settings.adapter_file, adapter)
        save_file(self.network.to_arrays(), folder / "head.safetensors")
        description = {
            "format": FORMAT,
            "word": self.word.to_dict(),
            "encoder": features_to_dict(self.settings),
            "outputs": self.outputs,
            "about": self.about,
            "trained_on": sorted(self.trained_on),
        }
        (folder / "model.json").write_text(json.dumps(description, indent=1), encoding="utf-8")

    @classmethod
    def load(cls, folder: Path) -> "Tagger":
        """Read one word's folder of a model."""
        try:
            saved = json.loads((folder / "model.json").read_text(encoding="utf-8"))
            check_format(saved["format"], FORMAT, f"The model {folder}")
            settings = features_from_dict(saved["encoder"])
            if isinstance(settings, EncoderSettings) and settings.adapter:
                file = folder.parent / _ADAPTER.format(settings.adapter)
                settings = replace(settings, adapter_file=file.resolve(strict=True))
            return cls(
                Word.from_dict(saved["word"]),
                settings,
                Network.from_arrays(load_file(folder / "head.safetensors")),
                tuple(map(tuple, saved["outputs"])),
                frozenset(saved["trained_on"]),
                saved["about"],
                folder.parent.name,
            )
        except (json.JSONDecodeError, KeyError, FileNotFoundError, SafetensorError) as error:
            raise SenseTaggerError(
                f"The model {folder} is incomplete ({error}); copy it again or train it anew."
            ) from error


def encoder_of(tagger: Tagger | None, word: Word) -> EncoderSettings:
    """Whose vectors to compare lines by: the model's, which are cached, if it has an encoder."""
    own = tagger.settings if tagger else None
    return own if isinstance(own, EncoderSettings) else settings_for(word)


def load_model(model: Path) -> dict[str, Tagger]:
    """Every word's tagger in a model folder."""
    taggers = (Tagger.load(file.parent) for file in sorted(model.glob("*/model.json")))
    return {tagger.word.name: tagger for tagger in taggers}

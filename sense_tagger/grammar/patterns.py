"""Read a target's fields off its parse, by the patterns of a file in data/grammar/."""

import tomllib
from pathlib import Path
from typing import Any

from spacy.matcher import DependencyMatcher
from spacy.tokens import Token
from spacy.vocab import Vocab

_MARK = "TARGET"


Rule = dict[str, Any]


def _pattern(rule: Rule, tokens: dict[str, Any]) -> list[dict[str, Any]]:
    marked = {"ENT_TYPE": _MARK} | (tokens[rule["word"]] if "word" in rule else {})
    steps = (
        {"LEFT_ID": left, "REL_OP": relation, "RIGHT_ID": right, "RIGHT_ATTRS": tokens[right]}
        for left, relation, right in map(str.split, rule["steps"])
    )
    return [{"RIGHT_ID": "word", "RIGHT_ATTRS": marked}, *steps]


class Patterns:
    def __init__(self, file: Path, vocab: Vocab) -> None:
        self._rules = tomllib.loads(file.read_text(encoding="utf-8"))
        tokens, self._matcher = self._rules.pop("tokens"), DependencyMatcher(vocab)
        self._places = {}
        for field, rules in self._rules.items():
            for place, rule in enumerate(rules):
                self._matcher.add(name := f"{field} {place}", [_pattern(rule, tokens)])
                self._places[vocab.strings[name]] = (field, place)

    def fields(self, target: Token) -> dict[str, str]:
        target.ent_type_ = _MARK
        matches = sorted((*self._places[key], found) for key, found in self._matcher(target.doc))
        target.ent_type_ = ""
        values = {"construction": "none", "object": "", "negated": "no"}
        for field in values:
            for rule, found in ((self._rules[f][n], x) for f, n, x in matches if f == field):
                if values["construction"] in rule.get("within", [values["construction"]]):
                    values[field] = rule.get("value", _lemma(target.doc[found[-1]]))
                    break
        return values


def _lemma(token: Token) -> str:
    """A pronoun stays as it is written, as "I see she" would puzzle."""
    return token.lower_ if token.pos_ in ("PRON", "DET") else token.lemma_

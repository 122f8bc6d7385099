"""Propose the inflected forms of an English word or phrase."""

from lemminflect import getAllInflections

from sense_tagger.model.bags import stop_words


def _inflected(token: str, part_of_speech: str | None = None) -> list[str]:
    return [form for forms in getAllInflections(token, part_of_speech).values() for form in forms]


def propose_forms(name: str) -> list[str]:
    """The name first. A word that the dictionary lacks gets no other form."""
    first, *rest = tokens = name.lower().split()
    forms = [" ".join(tokens)]
    if not rest:
        forms += _inflected(first)
    elif stop_words().intersection(rest):
        # "look at" and "point of view" inflect at the start.
        forms += [" ".join([form, *rest]) for form in _inflected(first)]
    else:
        # Without a context, "make sense" cannot be told from "river bank".
        forms += [" ".join([form, *rest]) for form in _inflected(first, "VERB")]
        forms += [" ".join([*tokens[:-1], form]) for form in _inflected(tokens[-1], "NOUN")]
    return list(dict.fromkeys(forms))

"""Where in a pipeline our components may stand."""

from itertools import dropwhile

from spacy.language import Language

from sense_tagger.errors import SenseTaggerError


def check_order(nlp: Language, component: str) -> None:
    """spaCy does not move a Doc's spans when tokens merge, so a sense would change words."""
    for later in dropwhile(lambda name: name != component, nlp.pipe_names):
        if nlp.get_pipe_meta(later).retokenizes:
            raise SenseTaggerError(
                f"'{later}' merges or splits tokens, which would move the senses to other "
                f"words; add it before '{component}'."
            )

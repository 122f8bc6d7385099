"""The spaCy component. spaCy finds its factory through an entry point, with no import of ours."""

from sense_tagger.component.pipe import SenseTagger, make_sense_tagger

__all__ = ["SenseTagger", "make_sense_tagger"]

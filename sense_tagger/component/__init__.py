"""The spaCy components. spaCy finds them through entry points, with no import of ours."""

from sense_tagger.component.all_words import WordNetTagger, make_wordnet_tagger
from sense_tagger.component.pipe import SenseTagger, make_sense_tagger

__all__ = ["SenseTagger", "WordNetTagger", "make_sense_tagger", "make_wordnet_tagger"]

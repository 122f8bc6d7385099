"""What a report holds."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from sense_tagger.corpus.scan import DocumentSummary
from sense_tagger.learning.scores import Accuracy, Scores
from sense_tagger.report.collocates import SPAN, Collocate, Collocates, find_collocates
from sense_tagger.report.concordance import Concordance, Selection
from sense_tagger.report.maps.projection import WordMap
from sense_tagger.report.ngrams import Ngrams, count_ngrams
from sense_tagger.report.share_sentences import by_text
from sense_tagger.report.uses import Citation, CorpusUses, Shown, without_folders
from sense_tagger.statistics.agreement import Answers, Measures
from sense_tagger.statistics.anchoring import Sway
from sense_tagger.statistics.shares.parts import Query
from sense_tagger.statistics.shares.records import WordEstimate
from sense_tagger.words import Word

# A phrase of a licensed corpus is shown only if so many differently worded lines have it.
FEWEST_WORDINGS = 3
NGRAM_TOKENS = 3
_TOP = 10


@dataclass(frozen=True)
class Makeup:
    """What a corpus is made of."""

    name: str
    synthetic: bool
    shown: Shown
    # None for a concordance or table.
    words: int | None
    documents: int
    # By word.
    lines: dict[str, int]
    # For authors, years and genres, where they are known.
    facts: dict[str, str]
    # With their keys and numbers of words, longest first.
    longest: list[tuple[str, Citation, int]]


@dataclass(frozen=True)
class Measured:
    corpus: str
    how: str
    scores: Scores
    scored: Selection
    wrong: Selection
    # Whether it is of the model in use, on blind lines alone.
    is_blind: bool
    notes: Sequence[str] = ()


@dataclass(frozen=True)
class Curve:
    corpus: str
    how: str
    # The number of training labels, and the accuracy that they gave.
    points: list[tuple[int, Accuracy]]


@dataclass(frozen=True)
class Transferred:
    corpora: list[str]
    baseline: list[float | None]
    accuracy: list[list[float | None]]


@dataclass(frozen=True)
class Agreed:
    corpus: str
    measures: list[Measures]
    disagreements: Selection
    # Each one's text, answers, and what settled it. Empty where lines are withheld.
    examples: list[tuple[str, Answers, str | None]]
    sway: Sway | None


@dataclass(frozen=True)
class Checks:
    accuracy: list[Measured] = field(default_factory=list)
    curves: list[Curve] = field(default_factory=list)
    transfer: Transferred | None = None
    agreement: list[Agreed] = field(default_factory=list)
    # The corpora in which some of the labels are model-labelled.
    model_labelled: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Chapter:
    """All that a report says of one word."""

    word: Word
    estimate: WordEstimate
    corpora: list[CorpusUses]
    map: WordMap
    checks: Checks
    methods: list[str]
    # Whether the blind sample includes lines that were sent with a pre-label.
    blind_saw_answers: bool

    @cached_property
    def lines_by_document(self) -> Counter[tuple[str, str]]:
        """By corpus and key."""
        return Counter((each.corpus, use.line.doc) for each in self.corpora for use in each.uses)

    def _wording_allowed(self) -> list[CorpusUses]:
        return [each for each in self.corpora if each.shown != Shown.NOTHING]

    def ngrams(self) -> list[Ngrams]:
        tables = []
        for each in self._wording_allowed():
            fewest = 1 if each.shown == Shown.LINES else FEWEST_WORDINGS
            found = count_ngrams((use.line for use in each.uses), NGRAM_TOKENS, _TOP, fewest)
            tables.append(Ngrams(self.word.name, each.corpus, None, len(each.uses), *found))
        return tables

    @cached_property
    def collocates(self) -> dict[str, list[Collocates]]:
        """By corpus, since pooling would show what tells the corpora apart."""
        return {each.corpus: find_collocates(each.uses, _TOP) for each in self._wording_allowed()}

    @staticmethod
    def lines_with(corpus: str, sense: str, collocate: Collocate) -> Selection:
        name = f"distinct lines of {sense} in {corpus} with ‘{collocate.text}’ within {SPAN} tokens"
        return Selection(name, corpus, dict.fromkeys(collocate.lines, ""))

    @cached_property
    def concordance(self) -> Concordance:
        selections = [
            *(lines for each in self.checks.accuracy for lines in (each.scored, each.wrong)),
            *(each.disagreements for each in self.checks.agreement),
            *(
                self.lines_with(corpus, each.sense, collocate)
                for corpus, senses in self.collocates.items()
                for each in senses
                for collocate in each.words
            ),
        ]
        by = by_text([self.estimate])
        return Concordance(self.word, self.corpora, by, selections)


@dataclass(frozen=True)
class Content:
    title: str
    date: str
    query: Query
    corpora: list[Makeup]
    chapters: list[Chapter]


def _commonest(values: Counter[str], most: int = 5) -> str:
    names = "; ".join(f"{value} ({size:,})" for value, size in values.most_common(most))
    return names + (f"; and {len(values) - most:,} more" if len(values) > most else "")


def document_facts(documents: Collection[DocumentSummary]) -> dict[str, str]:
    authors, years, genres = (
        Counter(each.meta[name] for each in documents if name in each.meta)
        for name in ("author", "year", "genre")
    )
    span = dict.fromkeys([min(years, default=""), max(years, default="")])
    facts = {
        "Authors": _commonest(authors),
        "Years": " to ".join(span),
        "Genres": _commonest(genres),
    }
    return {name: without_folders(fact) for name, fact in facts.items() if fact}

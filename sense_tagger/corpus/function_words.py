"""The commonest small words of written and spoken English, by which running text is told."""

from collections.abc import Sequence

FUNCTION_WORDS = frozenset(
    """
    a be for in out over under with
    i you he she it we they me him her us them my your his its our their the an this that these
    those there here what who which when where why how if whether because and or nor but so then
    than as not no yes yeah to of on at by from about into through is are was were am been do does
    did don didn have has had can could will would shall should may might must just like well now
    all some any one oh ah uh um er erm mm okay right really never only even also
    """.split()  # noqa: SIM905
)


def runs_on(words: Sequence[str]) -> bool:
    """Whether they have the function words that running English has, and names and ids lack."""
    return 10 * sum(word.lower() in FUNCTION_WORDS for word in words) > len(words)


def place_of_words(fields: Sequence[Sequence[str]]) -> int | None:
    """Which of the tokens' fields is the text. Lemmas and tags such as "in" vary less than it."""
    texts = (
        place
        for place, cells in enumerate(fields)
        # Beside a concordance's hits, which are all one word, a tag or two could vary more.
        if runs_on(cells) and len(FUNCTION_WORDS.intersection(map(str.lower, cells))) > 2
    )
    return max(texts, key=lambda place: len(set(fields[place])), default=None)

"""The commonest small words of written and spoken English."""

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

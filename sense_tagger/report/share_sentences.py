"""What an estimate found, and under which conditions, in words."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from sense_tagger.report import language_model_text
from sense_tagger.report.figures import count, group_text, listed, points_text, share_text
from sense_tagger.report.uses import without_folders
from sense_tagger.statistics.intervals import Interval
from sense_tagger.statistics.shares.comparisons import between_words, families, telling_groups
from sense_tagger.statistics.shares.periods import year_text
from sense_tagger.statistics.shares.records import (
    Basis,
    Difference,
    PartEstimate,
    WordEstimate,
    every_whole,
)
from sense_tagger.statistics.shares.trends import Trend
from sense_tagger.words import OTHER_WORD

Words = Sequence[WordEstimate]
# More sentences of one kind would bury the finding. The tables have them all.
_MOST_SAID = 4


def corpus_names(words: Words) -> list[str]:
    return list(dict.fromkeys(part.corpus for word in words for part in word.wholes))


def subject(words: Words) -> str:
    """Such as: 'see' and 'hear' in PHILO."""
    names = [f"'{word.word}'" for word in words]
    named = listed(names) if len(names) <= _MOST_SAID else count(len(names), "word")
    return f"{named} in {listed(corpus_names(words))}"


def by_text(words: Words) -> str:
    """What a part is, such as "author" or "period"; empty where there are no parts."""
    parts = [part for word in words for part in word.parts if part.part is not None]
    spans = any(part.period and part.period.first < part.period.last for part in parts)
    by = (words[0].by or "") * bool(parts)
    return "period" if spans else "document" if by.lower() == "doc" else by


def _regroupings(word: WordEstimate) -> Iterator[str]:
    for sense, group in word.regrouped.items():
        yield f"'{sense}' is {'left out' if group == OTHER_WORD else f'counted as {group}'}."


def part_conditions(word: WordEstimate, part: PartEstimate) -> list[str]:
    return [*map(without_folders, part.chosen), *_regroupings(word)]


def conditions(words: Words) -> list[str]:
    """Each says for which words or corpora it holds, unless that is all of them."""
    holding = defaultdict(list)
    for word in words:
        for part in word.wholes:
            for text in map(without_folders, part.chosen):
                holding[text].append((f"'{word.word}'", part.corpus))
    found = []
    for text, places in holding.items():
        names, corpora = (list(dict.fromkeys(each)) for each in zip(*places, strict=True))
        scope = [listed(names)] * (len(names) < len(words))
        scope += [listed(corpora)] * (len(corpora) < len(corpus_names(words)))
        found.append(f"For {' in '.join(scope)}: {text[0].lower()}{text[1:]}" if scope else text)
    # A sense is regrouped in every word that has it, so this needs no list of words.
    return [*found, *dict.fromkeys(text for word in words for text in _regroupings(word))]


def _basis(part: PartEstimate) -> str:
    lines = count(part.lines.total, "line")
    if part.basis == Basis.MODEL:
        return f"the model's count of {lines}, with no interval"
    if part.basis == Basis.COUNT:
        return f"a plain count of labels on {lines}, with no interval"
    kind = "a preliminary estimate" if part.preliminary else "an estimate"
    if part.lines.blind in (0, part.lines.total):
        return f"{kind} from a sample of {lines}"
    return f"{kind} for {lines}, from {part.lines.blind:,} blind"


def _share(word: WordEstimate, part: PartEstimate, group: str) -> str:
    share = part.group(group) or part.group(word.group)
    if share and share.share:
        figure = f"{group_text(share.name)} in {share_text(share)} of its uses"
        return f"In {part.corpus}, '{word.word}' is {figure}: {_basis(part)}."
    if share and share.coarse_labels:
        why = "it needs finer labels for these groups"
    elif part.basis == Basis.MODEL and not part.model:
        why = "there is no model, and no blind line"
    else:
        why = f"of its {count(part.lines.total, 'line')}, none is known to count in one"
    return f"In {part.corpus}, '{word.word}' has no share yet: {why}."


def _range(opening: str, parts: Sequence[tuple[str, PartEstimate]], group: str) -> Iterator[str]:
    """A model's count is set beside nothing but other such counts."""
    measured = [(name, part) for name, part in parts if part.basis != Basis.MODEL]
    shares = ((name, part.group(group)) for name, part in measured or parts)
    ranked = sorted(
        (each.share.value, f"{share_text(each)} for {without_folders(name)}")
        for name, each in shares
        if each and each.share
    )
    if len(ranked) > 1:
        name = group_text(group)
        figure = f"{name} share" if measured else f"model's count of {name}"
        yield f"{opening}, the {figure} runs from {ranked[0][1]} to {ranked[-1][1]}."


def _direction(change: Interval) -> int:
    low, high = (change.value if limit is None else limit for limit in (change.low, change.high))
    return (round(low, 9) > 0) - (round(high, 9) < 0)


def trend_scope(trend: Trend) -> str:
    own = "in the texts that were sampled" if trend.is_sample else "in these texts"
    if trend.over_documents and trend.per_century.low is None:
        return f"{own}, which are too few to speak for others"
    return "for documents like these" if trend.over_documents else own


def _trend(trend: Trend, name: str) -> str:
    verb = ("shows no clear trend", "rises", "falls")[_direction(trend.per_century)]
    if trend.per_century.low is None and trend.in_these_texts.low is not None:
        verb = "has this trend"
    return (
        f"From {year_text(trend.first_year)} to {year_text(trend.last_year)}, the "
        f"{group_text(trend.name)} share{name} {verb}: {points_text(trend.per_century)} points a "
        f"century, {trend_scope(trend)}."
    )


def _difference(found: Difference, opening: str, first: str, second: str) -> str:
    relation = ("does not clearly differ between", "is higher", "is lower")
    if direction := _direction(found.difference):
        claim = f"{relation[direction]} for {first} than for {second}"
    else:
        claim = f"{relation[0]} {first} and {second}"
    points = points_text(found.difference)
    return f"{opening} {group_text(found.group)} share {claim}: {points} points."


def _comparisons(family: Words, group: str) -> Iterator[str]:
    corpora = corpus_names(family)
    pairs = [x for x in between_words(family) if x.group == group and x.within in corpora]
    for each in pairs:
        if len(pairs) <= _MOST_SAID or each.first == pairs[0].first:
            opening = f"In {each.within}, the" if len(corpora) > 1 else "The"
            yield _difference(each, opening, f"'{each.first}'", f"'{each.second}'")
    for word in family:
        opening = f"For '{word.word}', the" if len(family) > 1 else "The"
        own = [each for each in word.differences if each.group == group]
        alone = len(own) == 1 == len(family) and not word.trends
        for each in own:
            if alone or (each.first in corpora and len(family) * len(corpora) <= _MOST_SAID):
                parts = map(word.part_named, (each.first, each.second))
                names = (part.name if corpora[1:] else part.label or "" for part in parts)
                yield _difference(each, opening, *map(without_folders, names))


def _of_family(family: Words) -> Iterator[str]:
    group, corpora = telling_groups(family)[0], corpus_names(family)
    wholes = every_whole(family)

    def name(word: str, corpus: str, before: str = "") -> str:
        names = [f"'{word}'"] * (len(family) > 1) + [corpus] * (len(corpora) > 1)
        return (before if len(family) > 1 else " in " * bool(before and names)) + " in ".join(names)

    if len(wholes) <= _MOST_SAID:
        for word, part in wholes:
            yield _share(word, part, group)
            for check in part.language_models[:_MOST_SAID]:
                yield from language_model_text.findings(check, group)
    else:
        named = [(name(word.word, part.corpus), part) for word, part in wholes]
        yield from _range(f"Of {subject(family)}", named, group)
    trends = [(word, trend) for word in family for trend in word.trends if trend.name == group]
    if len(trends) <= _MOST_SAID:
        yield from (_trend(trend, name(word.word, trend.corpus, " of ")) for word, trend in trends)
    if len(wholes) == 1 and not trends:
        parts = [(part.label, part) for part in family[0].parts if part.label]
        yield from _range(f"By {by_text(family)}", parts, group)
    if len(compared := list(_comparisons(family, group))) <= _MOST_SAID:
        yield from compared


def findings(words: Words) -> list[str]:
    """The answer: shares of the group of interest, then its trends and differences."""
    return [sentence for family in families(words) for sentence in _of_family(family)]

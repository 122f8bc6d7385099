"""Test how often `estimate`'s 95% intervals hold the truth, and how many labels the loop takes.

python recipes/interval_coverage.py [--data DATA | --trends] [--json]
"""

import argparse
import json
import sys
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from importlib.util import find_spec
from itertools import chain, product
from pathlib import Path

import numpy as np
from coverage_designs import by_the_plan, changing_designs
from coverage_draws import MODELS, Sampler, Setting, judge, synthetic_pool, tally_of
from coverage_loop import by_aim, print_loops, run_loops
from coverage_pools import human_settings
from coverage_trends import trends

import sense_tagger
from sense_tagger.cli.output import print_table
from sense_tagger.progress import track
from sense_tagger.report.figures import percent
from sense_tagger.statistics.intervals import Interval, difference
from sense_tagger.statistics.shares.estimator import (
    NEITHER,
    NO,
    OPEN,
    YES,
    Limits,
    estimate_lines,
    estimate_share,
    share_of,
)

POOL, SMALL_POOL = 5000, 500
SHARES = (0.02, 0.033, 0.05, 0.1, 0.2, 0.3, 0.5, 0.7)
BLIND_LINES = (20, 30, 50, 100, 200, 300)
A_ROUND = 20


def plain(sampler: Sampler) -> Iterator[Setting]:
    for model, share, size, lines in product(MODELS, SHARES, BLIND_LINES, (POOL, SMALL_POOL)):
        pool = synthetic_pool(model, share, lines)
        tally = tally_of(pool, sampler.draw(pool, size))
        yield judge(f"pool of {lines}", model, share, size, estimate_share(tally))
        if lines == POOL:
            rate = Limits(*(limit / POOL for limit in estimate_lines(tally)))
            yield judge("rate", model, share, size, rate)


def awkward(sampler: Sampler) -> Iterator[Setting]:
    for model, share, size in product(MODELS, SHARES, (20, 100, 300)):
        pool = synthetic_pool(model, share, POOL)

        # A quarter of the lines are contested, and the model confuses some with the others.
        mixed = pool.copy()
        mixed[NEITHER] = (mistaken := pool // 20).sum(0)
        mixed -= mistaken
        mixed[[YES, NO, NEITHER], NEITHER] = 250, 80, 1340
        found = estimate_share(tally_of(mixed, sampler.draw(mixed, size)))
        yield judge("contested senses left out", model, share, size, found)

        concordances = sampler.random.multinomial(SMALL_POOL, pool.ravel() / POOL, sampler.draws)
        concordances = concordances.reshape(-1, *pool.shape)
        tally = tally_of(concordances, sampler.draw(concordances, size), is_sample=True)
        yield judge("the corpus is a sample", model, share, size, estimate_share(tally))

        new = synthetic_pool("poor", 0.7, POOL // 4)
        both = np.vstack([pool, new])
        blind = np.hstack([sampler.draw(pool, size - size // 10), sampler.draw(new, size // 10)])
        found = estimate_share(tally_of(both, blind))
        yield judge("the corpus grew", model, share_of(both.sum(0)), size, found)

        # The worst kind of skipping: half of the lines that the model wrongly calls NO.
        skipping = pool.copy()
        skipping[NO, OPEN] = pool[NO, YES] // 2
        skipping[NO, YES] -= skipping[NO, OPEN]
        found = estimate_share(tally_of(skipping, sampler.draw(skipping, size)))
        yield judge("hard lines skipped", model, share, size, found)

        samples = sampler.random.multinomial(300, skipping.ravel() / POOL, sampler.draws)
        samples = samples.reshape(-1, *pool.shape)
        found = estimate_share(tally_of(samples, sampler.draw(samples, size), is_sample=True))
        yield judge("hard lines skipped in a sample", model, share, size, found)


def stopping(sampler: Sampler) -> Iterator[Setting]:
    """Look after each round, and stop at the first interval that is narrow enough."""
    for model, share, margin in product(MODELS, SHARES, (0.05, 0.1)):
        pool, blind = synthetic_pool(model, share, POOL), np.zeros((sampler.draws, 1, 1), int)
        final, lines = np.zeros((3, sampler.draws)), np.zeros(sampler.draws)
        going = np.ones(sampler.draws, bool)
        while going.any():
            blind = blind + sampler.draw(pool - blind, A_ROUND)
            final[:, going] = estimate_share(tally_of(pool, blind[going]))
            lines[going] += A_ROUND
            going &= final[2] - final[1] > 2 * margin
        family = f"stopping at {100 * margin:g} points"
        yield judge(family, model, share, round(lines.mean()), Limits(*final))


def differences(sampler: Sampler) -> Iterator[Setting]:
    for model, share, size in product(("good", "poor"), (0.02, 0.3, 0.7), (20, 100, 300)):
        pools = synthetic_pool("good", 0.7, POOL), synthetic_pool(model, share, POOL)
        sides = (np.transpose(estimate_share(tally_of(p, sampler.draw(p, size)))) for p in pools)
        found = (difference(Interval(*a), Interval(*b)) for a, b in zip(*sides, strict=True))
        limits = Limits(*np.transpose([(each.value, each.low, each.high) for each in found]))
        yield judge("difference", model, 0.7 - share, size, limits)


def prediction_powered(sampler: Sampler) -> Iterator[Setting]:
    """ppi-python's normal interval, on the same kind of draws."""
    from ppi_py import ppi_mean_ci

    says_yes, is_yes = np.array([1.0, 1, 0, 0]), np.array([1.0, 0, 1, 0])
    for share, size in product(SHARES, (20, 100)):
        pool = synthetic_pool("good", share, POOL)[:2, :2]
        drawn = sampler.draw(pool, size).reshape(sampler.draws, -1)
        distinct, which = np.unique(drawn, axis=0, return_inverse=True)
        limits = [
            ppi_mean_ci(
                is_yes.repeat(counts),
                says_yes.repeat(counts),
                says_yes.repeat(pool.ravel() - counts),
                alpha=0.05,
            )
            for counts in distinct
        ]
        low, high = np.reshape(limits, (-1, 2))[which].T
        yield judge("ppi-python", "good", share, size, Limits((low + high) / 2, low, high))


def summarise(settings: Sequence[Setting]) -> Iterator[tuple[object, ...]]:
    for family in dict.fromkeys(each.family for each in settings):
        own = [each for each in settings if each.family == family]
        worst = min(own, key=lambda each: each.coverage)
        mean = float(np.mean([each.coverage for each in own]))
        where = f"{worst.model}; share {worst.share}; {worst.blind} blind lines"
        yield family, len(own), percent(mean), percent(worst.coverage), where


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    which = parser.add_mutually_exclusive_group()
    which.add_argument("--trends", action="store_true", help="test only the intervals of trends")
    which.add_argument("--data", type=Path, help="the folder with bnc-gold/, gutenberg/, senses/")
    parser.add_argument("--draws", type=int, default=10_000, help="for each setting")
    parser.add_argument("--runs", type=int, default=30, help="of the real loop, for each setting")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--json", action="store_true")
    arguments = parser.parse_args()
    if arguments.draws < 1:
        parser.error("give --draws as 1 or more")
    sampler = Sampler(arguments.draws, arguments.seed)
    families = [family(sampler) for family in (plain, awkward, stopping, differences)]
    families += [by_the_plan(sampler), changing_designs(sampler)]
    # With a sampler of their own, trends come out the same alone and among the rest.
    families = [*families * (not arguments.trends), trends(Sampler(sampler.draws, arguments.seed))]
    if arguments.data:
        families.insert(0, human_settings(arguments.data, sampler))
    elif not arguments.trends:
        print("With no --data, only synthetic pools are tested.", file=sys.stderr)
    try:
        settings = list(track(chain(*families), "Simulating"))
        loops = run_loops(arguments.data, arguments.runs, arguments.seed) if arguments.data else []
    except sense_tagger.SenseTaggerError as error:
        sys.exit(str(error))
    with_peers = find_spec("ppi_py") and not arguments.trends
    peers = list(prediction_powered(sampler)) if with_peers else []
    if not (peers or arguments.trends):
        print("The comparison with ppi-python needs the 'peers' extra.", file=sys.stderr)
    result = {
        "worst_coverage": min(each.coverage for each in settings),
        "labels_over_random": {aim: found["ratio"] for aim, found in by_aim(loops).items()},
        "loops": [asdict(each) for each in loops],
        "ppi_worst_coverage": min((each.coverage for each in peers), default=None),
        "draws": arguments.draws,
        "settings": [asdict(each) for each in settings + peers],
    }
    if arguments.json:
        print(json.dumps(result, indent=2))
        return
    print_table(("family", "settings", "mean", "worst", "worst at"), summarise(settings + peers))
    if loops:
        print()
        print_loops(loops)


if __name__ == "__main__":
    main()

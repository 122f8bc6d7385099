"""The estimator as a function of counts."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import brentq, minimize
from scipy.stats import binomtest, hypergeom

from sense_tagger.statistics.intervals import Interval, difference, proportion
from sense_tagger.statistics.shares.advice import lines_for_margin
from sense_tagger.statistics.shares.documents import over_documents
from sense_tagger.statistics.shares.estimator import NO, YES, Tally, estimate_lines, estimate_share
from sense_tagger.statistics.shares.parts import matching
from sense_tagger.statistics.shares.tallying import Prospects

VAST = 10**9
SURE = Prospects(np.array([0.9, 0.9]), np.array([False, False]))


def simple(sizes, predicted, blind, counted, is_sample=False):
    """With equal chances in each stratum."""
    return Tally(sizes, predicted, blind, blind, blind, counted, 0 * counted, is_sample)


def tally(sizes, blind, counted=(0, 0, 0, 0, 0), is_sample=False):
    blind = np.array([[*row, *[0] * (5 - len(row))] for row in blind])
    predicted = np.arange(len(sizes)) % 3
    return simple(np.array(sizes), predicted, blind, np.array(counted), is_sample)


def width(found):
    return found.high - found.low


@pytest.mark.parametrize(("hits", "size"), [(7, 20), (50, 100), (4, 300)])
def test_one_vast_stratum_gives_wilsons_interval(hits, size):
    wilson = binomtest(hits, size).proportion_ci(method="wilson")
    found = estimate_share(tally([VAST], [(hits, size - hits)]))
    assert found == pytest.approx((hits / size, *wilson))


@given(st.integers(4, 60), st.sampled_from([0, 1, 5, 40]), st.integers(1, 400))
def test_lines_that_are_left_out_do_not_narrow_the_interval(hits, others, left_out):
    wilson = binomtest(hits, hits + others).proportion_ci(method="wilson")
    found = estimate_share(tally([VAST], [(hits, others, left_out)]))
    assert found.low == pytest.approx(wilson.low, abs=1e-4)


def test_a_group_with_no_blind_line_is_not_ruled_out_by_lines_that_are_left_out():
    blind = [(0, 36, 4), (0, 35, 1), (0, 4, 20)]
    for more in range(8):
        blind[2] = (0, 1 + more, 23 - more)
        assert estimate_share(tally([2600, 2450, 1600], blind)).high > 0.04


def test_a_lone_hit_gets_the_poisson_limit():
    assert proportion(1, 20).low == pytest.approx(-np.log(0.975) / 20)
    assert proportion(19, 20).high == pytest.approx(1 + np.log(0.975) / 20)


@pytest.mark.parametrize(
    "blind",
    [[(27, 3, 0), (7, 63, 0)], [(30, 0, 0), (0, 70, 0)], [(20, 4, 6), (5, 40, 25)]],
)
def test_the_limit_is_where_a_score_test_rejects(blind):
    """Against the likeliest rates for each share as a general optimiser finds them."""
    counts, weights = np.array(blind, float), np.array([0.3, 0.7])
    sizes = counts.sum(1)

    def statistic(share):
        says = np.array([1 - share, -share, 0])
        constraints = [
            {"type": "eq", "fun": lambda r: r.reshape(2, 3).sum(1) - 1},
            {"type": "eq", "fun": lambda r: weights @ r.reshape(2, 3) @ says},
        ]
        rates = minimize(
            lambda r: -counts.ravel() @ np.log(r) / 100,
            np.full(6, 1 / 3),
            bounds=[(1e-9, 1)] * 6,
            constraints=constraints,
            options={"ftol": 1e-12, "maxiter": 500},
        ).x.reshape(2, 3)
        seen, factor = counts / sizes[:, None], weights**2 / sizes
        variance = factor @ (rates @ says**2 - (rates @ says) ** 2)
        few = factor * (1 - factor / factor.sum()) / (sizes - 1)
        variance += few @ (seen @ says**2 - (seen @ says) ** 2)
        return (weights / sizes @ counts @ says) / np.sqrt(variance)

    value, low, high = estimate_share(tally([3 * VAST, 7 * VAST], blind))
    assert low == pytest.approx(brentq(lambda x: statistic(x) - 1.96, 0.1, value - 1e-3), abs=2e-4)
    assert high == pytest.approx(brentq(lambda x: statistic(x) + 1.96, value + 1e-3, 0.7), abs=2e-4)


def test_a_fully_labelled_corpus_is_exact_unless_it_is_a_sample():
    whole = tally([30], [(20, 10)], (10, 60, 5, 0, 0))
    assert estimate_share(whole) == pytest.approx((0.3, 0.3, 0.3))
    wilson = binomtest(30, 100).proportion_ci(method="wilson")
    assert estimate_share(replace(whole, is_sample=True)) == pytest.approx((0.3, *wilson))


def test_lines_that_no_blind_line_speaks_for_may_be_anything():
    found = estimate_share(tally([20], [()], (30, 50, 0, 0, 0)))
    assert found == pytest.approx((0.5, 0.3, 0.5))


strata = st.tuples(st.lists(st.integers(0, 40), min_size=5, max_size=5), st.integers(0, 3000))


@given(st.lists(strata, min_size=1, max_size=6), st.integers(1, 50), st.booleans())
def test_limits_are_ordered_and_mirror_each_other(rows, counted, is_sample):
    sizes = [sum(blind) + rest for blind, rest in rows]
    ours = tally(sizes, [blind for blind, _ in rows], (counted, 3, 1, 1, 0), is_sample)
    value, low, high = estimate_share(ours)
    assert 0 <= low <= value <= high <= 1
    lines = estimate_lines(ours)
    assert is_sample or counted - 1e-6 <= lines.low <= lines.value <= lines.high
    swap = np.array([NO, YES, 2, 3, 4])
    theirs = simple(
        ours.sizes, swap[ours.predicted], ours.blind[:, swap], ours.counted[swap], is_sample
    )
    assert estimate_share(theirs) == pytest.approx((1 - value, 1 - high, 1 - low))


@pytest.mark.parametrize(
    "pool", [(930, 280, 70, 3720), (95, 1960, 5, 2940), (1750, 450, 1750, 1050), (5, 245, 5, 245)]
)
@pytest.mark.parametrize("size", [30, 50])
def test_exact_coverage(pool, size):
    """Over every sample that could be drawn, each with its chance."""
    grid = np.indices([size + 1] * 3).reshape(3, -1).T
    grid = grid[grid.sum(1) <= size]
    drawn = np.column_stack([grid, size - grid.sum(1)])
    chance, left = np.ones(len(drawn)), size
    for kind in range(3):
        chance *= np.nan_to_num(hypergeom.pmf(drawn[:, kind], sum(pool[kind:]), pool[kind], left))
        left = left - drawn[:, kind]
    blind = np.pad(drawn.reshape(-1, 2, 2), ((0, 0), (0, 0), (0, 3)))
    sizes, truth = np.reshape(pool, (2, 2)).sum(1), (pool[0] + pool[2]) / sum(pool)
    found = estimate_share(simple(sizes, np.array([YES, NO]), blind, np.zeros(5)))
    assert chance.sum() == pytest.approx(1)
    assert chance @ ((found.low <= truth) & (truth <= found.high)) >= 0.93


def test_the_advice_is_about_what_the_margin_then_takes():
    small = tally([2000, 3000], [(18, 2), (3, 27)])
    more = lines_for_margin(small, SURE, 0.04)
    grown = tally([2000, 3000], small.blind * (50 + more) / 50)
    assert 0.07 < width(estimate_share(grown)) <= 0.08
    assert lines_for_margin(small, SURE, 0.2) == 0
    few = tally([20, 30], [(5, 1), (1, 5)], is_sample=True)
    assert lines_for_margin(few, SURE, 0.05) is None


def test_a_difference_is_newcombes():
    found = difference(proportion(56, 70), proportion(48, 80))
    assert (found.value, found.low, found.high) == pytest.approx((0.2, 0.0524, 0.3339), abs=1e-4)
    assert difference(Interval(0.5), Interval(0.25)) == Interval(0.25)


def test_the_interval_over_documents_holds_the_share_of_their_kind():
    random, covered = np.random.default_rng(0), []
    for _ in range(400):
        sizes = random.integers(20, 300, 20)
        yes = random.binomial(sizes, random.beta(2, 3, 20))
        without = (yes.sum() - yes) / (sizes.sum() - sizes)
        found = over_documents(Interval(yes.sum() / sizes.sum()), without)
        covered.append(found.low <= 0.4 <= found.high)
    assert 0.92 <= np.mean(covered) <= 0.985


def test_values_match_as_people_expect():
    authors = {"William James", "Jameson", "James Mill"}
    assert matching("james", authors) == {"William James", "James Mill"}
    assert matching("meso", authors) == {"Jameson"}
    assert matching("Fiction", {"fiction", "non-fiction"}) == {"fiction"}
    assert matching("1700-1799", {"1709", "1890", "n.d."}) == {"1709"}
    assert not matching(".*", authors)


@pytest.mark.parametrize(("lines", "blind"), [(8, 7), (12, 8), (20, 11), (45, 25)])
def test_a_small_part_that_is_nearly_all_read_holds_every_possible_truth(lines, blind):
    found = [estimate_share(tally([lines], [(n, blind - n)])) for n in range(blind + 1)]
    for hits in range(lines + 1):
        holds = [n for n, x in enumerate(found) if x.low - 1e-9 <= hits / lines <= x.high + 1e-9]
        assert hypergeom.pmf(holds, lines, hits, blind).sum() >= 0.949

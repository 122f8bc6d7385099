"""Dates, periods and trends: on made-up lines, and through the real commands."""

import json
from itertools import chain, islice
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from study_helpers import ESSAYS, Study, truth, write_rows
from typer.testing import CliRunner

import sense_tagger
from sense_tagger import SenseTaggerError
from sense_tagger.cli.app import app
from sense_tagger.corpus.metadata import year_of
from sense_tagger.statistics.shares.evidence import (
    Answer,
    DocumentFacts,
    Evidence,
    LineFacts,
    Standing,
)
from sense_tagger.statistics.shares.findings import estimate_word
from sense_tagger.statistics.shares.parts import Query
from sense_tagger.words import OTHER_WORD, Sense, Word
from sense_tagger.workspace.rounds import read_sendings

WORD = Word("w", ("w",), tuple(Sense(name, name) for name in ("new", "old", OTHER_WORD)))


def found(lines, by="year:50", is_sample=False, **options):
    """Each line is its date and its true sense, and may add a prediction, chance and standing."""
    rows, documents = [], {}
    for number, (date, sense, *sampled) in enumerate(lines):
        said, chance, standing = sampled or (sense, 0, Standing.COUNTED)
        label = None if standing == Standing.UNLABELLED else Answer((sense,))
        documents[doc := f"of {date}"] = DocumentFacts({"date": str(date)}, 1000)
        rows.append(LineFacts(str(number), doc, standing, Answer((said,)), label, chance))
    evidence = Evidence("texts", "m", rows, documents, {}, is_sample)
    return estimate_word(WORD, [evidence], Query(by, **options))


def slope(lines):
    uses = [(year, sense == "new") for year, sense, *_ in lines if sense != OTHER_WORD]
    return 100 * np.polyfit(*np.transpose(uses), 1)[0]


@pytest.mark.parametrize(
    ("year", "dates"),
    [
        (1851, ["1851", "1851.0", "12 March 1851", "March 12th, 1851", "1851-03-12T09:30:00"]),
        (1851, ["12.03.1851", "3/12/1851", "18510312", "c. 1851", "[1851?]", "1851-55", "1851a"]),
        (890, ["890", "c. 890", "AD 890", "890 CE"]),
        (-350, ["350 BC", "c. 350 B.C.E.", "350-340 BCE"]),
        (None, ["", "n.d.", "12/3/51", "19th century", "9999", "vol. 123", "44197"]),
    ],
)
def test_dates_as_people_write_them(year, dates):
    assert {date: year_of(date) for date in dates} == dict.fromkeys(dates, year)


@pytest.mark.parametrize(
    ("by", "names"),
    [
        ("decade", ["350-341 BC", "890-899", "1790-1799", "1800-1809", "1850-1859"]),
        ("Century", ["400-301 BC", "800-899", "1700-1799", "1800-1899"]),
        ("year:50", ["350-301 BC", "850-899", "1750-1799", "1800-1849", "1850-1899"]),
        ("doc:1000", ["1000-1 BC", "1000-1999"]),
        ("year", ["350 BC", "890", "1799", "1800", "1850"]),
    ],
)
def test_periods_are_in_order_and_only_neighbours_are_compared(by, names):
    dates = ["n.d.", "1850", "1 May 1800", "1799", "c. 890", "350 BC"]
    word = found([(date, "new") for date in dates], by)
    assert [part.part for part in word.parts] == [None, *names, "(none)"]
    pairs = [(x.second, x.first) for x in word.differences if x.group == "new"]
    assert pairs == [(f"texts: {a}", f"texts: {b}") for a, b in zip(names, names[1:], strict=False)]
    assert word.trends[0].lines == word.parts[0].lines.total - word.parts[-1].lines.total


@pytest.mark.parametrize(
    ("where", "lines", "told"),
    [
        ("year=1800-1900", 3, "Only year: 1800-1900."),
        ("year=1850s", 2, "Only year: 1850-1859."),
        ("decade=1850", 2, "Only decade: 1850-1859."),
        ("century!=1800-1899", 1, "Without century: 1800-1899."),
    ],
)
def test_years_and_periods_choose_lines(where, lines, told):
    dates = ["1799", "1 May 1800", "1850", "1859-12-31"]
    (whole,) = found([(date, "new") for date in dates], None, where=[where]).parts
    assert (whole.lines.total, whole.chosen) == (lines, [told])


LINES = st.lists(
    st.tuples(st.integers(1500, 2020), st.sampled_from(WORD.sense_names)), min_size=1, max_size=7
)


@settings(max_examples=25)
@given(LINES, st.sampled_from(["decade", "century"]))
def test_with_every_line_labelled_the_trend_is_least_squares_whatever_the_periods(lines, by):
    trends = found(lines, by).trends
    if len({year for year, sense in lines if sense != OTHER_WORD}) < 2:
        assert not trends
        return
    new, old = trends
    assert new.per_century.value == pytest.approx(slope(lines), abs=1e-5)
    assert new.per_century.low is None and old.per_century.value == pytest.approx(
        -new.per_century.value
    )
    uses = [(year, sense == "new") for year, sense in lines if sense != OTHER_WORD]
    assert new.fitted(1800) == pytest.approx(
        np.polyval(np.polyfit(*np.transpose(uses), 1), 1800), abs=1e-4
    )


def test_blind_lines_take_away_a_trend_that_only_the_model_has():
    random, years = np.random.default_rng(0), np.repeat(np.arange(1800, 2000, 10), 60)
    senses = random.choice(["new", "old"], len(years))
    said = np.where(random.random(len(years)) < (2000 - years) / 300, "old", senses)
    standings = np.where(random.permutation(len(years)) < 300, Standing.BLIND, Standing.UNLABELLED)
    lines = [
        (*each, 0.25, Standing(x)) for *each, x in zip(years, senses, said, standings, strict=True)
    ]
    trend = found(lines).trends[0].per_century
    assert trend.low < slope(lines) < trend.high < slope(list(zip(years, said, strict=True)))
    assert not found([(*line[:3], 0, Standing.UNLABELLED) for line in lines]).trends


def test_years_that_no_blind_line_speaks_for_may_have_any_sense():
    drawn = [(1900 + n, "new", "new", 0.9, Standing.BLIND) for n in range(100)]
    added = [(1700, "old", "new", 0, Standing.UNLABELLED)] * 30
    trend = found(drawn + added).trends[0].per_century
    assert trend.value == pytest.approx(0) and trend.high >= slope(drawn + added) - 1e-9


def test_a_trend_speaks_for_other_documents_only_when_asked_and_with_enough_of_them():
    books = [(1800 + 25 * n, sense) for n, sense in enumerate(["old", "new", "old"] + ["new"] * 3)]
    own, wide = (
        found(books * 100, is_sample=True, over_documents=x).trends[0] for x in (False, True)
    )
    assert wide.in_these_texts == own.per_century and own.per_century.low > 0
    assert wide.per_century.low < 0 and wide.per_century.high > own.per_century.high
    few = found(books[:4] * 100, is_sample=True, over_documents=True).trends[0]
    assert few.per_century.low is None and few.in_these_texts.low is not None


def test_the_recipes_trends_hold_the_truth(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[1] / "recipes")
    from coverage_draws import Sampler
    from coverage_trends import FEWER, awkward_trends, for_other_documents, in_these_texts

    sampler = Sampler(2 * FEWER, 0)
    others = (islice(family(sampler), 2) for family in (awkward_trends, for_other_documents))
    assert np.mean([each.coverage for each in chain(in_these_texts(sampler), *others)]) >= 0.94


def test_a_margin_for_each_period_then_a_trend_and_its_snapshot():
    study = Study(12)
    sent = sense_tagger.pre_annotate("essays", "see", by="year:5", margin=25, output="round.csv")
    waiting = study.estimate(by="year:5", margin=25).parts[1:]
    assert [part.part for part in waiting] == ["1880-1884", "1885-1889", "1890-1894"]
    assert all(part.lines.waiting for part in waiting) and sent.rounds
    study.answer(read_sendings(study.dataset))
    arguments = ["estimate", "essays", "-w", "see", "--by", "year:5", "--json"]
    (word,) = json.loads(CliRunner().invoke(app, arguments).stdout)["words"]
    assert [each["name"] for each in word["trends"]] == ["perceptual", "non-perceptual"]
    years = {essay.stem: 1880 + n for n, essay in enumerate(ESSAYS)}
    senses = {"eyes": "new", "understand": "old"}
    true = slope([(years[Path(x.doc).stem], senses[truth(x)]) for x in study.lines.values()])
    trend = word["trends"][0]["per_century"]
    assert trend["low"] < true < trend["high"] and trend["low"] < trend["value"] < trend["high"]
    study.estimate(snapshot="finding.json")
    options = {"by": "decade", "over_documents": True}
    assert sense_tagger.estimate("finding.json", **options).words == [study.estimate(**options)]
    study.space.close()


def test_a_tables_rows_have_their_own_dates_and_its_own_centuries_stay_its_own():
    rows = [
        {
            "doc": "diary",
            "text": f"On day {n} we see it.",
            "sense": sense,
            "Date": date,
            "century": "C19",
        }
        for n, (date, sense) in enumerate([("3 May 1801", "eyes"), ("1851-01-02", "understand")])
    ]
    sense_tagger.import_labels("diary", write_rows(rows))
    parts = sense_tagger.estimate("diary", by="century", snapshot="s.json").words[0].parts
    assert [part.part for part in parts] == [None, "C19"]
    (word,) = sense_tagger.estimate("s.json", by="decade").words
    assert word.trends[0].per_century.value == pytest.approx(-2)
    mistakes = {"year:0": "from 1 to", "year:ten": "from 1 to", "sense:10": "gives a year"}
    for by, message in mistakes.items():
        with pytest.raises(SenseTaggerError, match=message):
            sense_tagger.estimate("diary", by=by)
    Path("undated.txt").write_text("We see it.")
    with pytest.raises(SenseTaggerError, match="no dates.*metadata.csv"):
        sense_tagger.estimate("undated.txt", by="decade")
    beside = sense_tagger.estimate(["diary", "undated.txt"], "see", by="year:50").words[0]
    assert [part.part for part in beside.parts] == [None, "1800-1849", "1850-1899", None]

import pytest
from test_concordance import lines_of
from test_formats import lines, write

from sense_tagger.model.bags import BagSettings, bag_of
from sense_tagger.model.windows import sentence_window
from sense_tagger.words import Word

BREAKS = ["¬\n", "¬\r\n  ", "¬", "¬ ", "⸗\n", "⸗", "∣", "=\n", "-\n", "‐\n", "- ", "\xad"]
BREAKS += ["–\n", "−\r\n", "-\n\n", "-\n\f", "-  \n", "¬\n\n", "\x02"]


def as_the_model_reads(text):
    (line,) = lines_of(text)
    return sentence_window(line, 20, 20), bag_of(line, BagSettings())


@pytest.mark.parametrize(
    "printed",
    [
        "The ﬁrﬅ perſon was ſeeing a phænomenon",
        "The first per•son was seeing a phaenomenon",
        *(f"The first per{mark}son was see{mark}ing a phaenomenon" for mark in BREAKS),
        "The first person was see-ing a phaenomenon",
    ],
)
def test_the_model_reads_old_print_as_new(printed):
    assert as_the_model_reads(printed) == as_the_model_reads(
        "The first person was seeing a phaenomenon"
    )


def test_the_user_sees_her_own_letters_under_the_same_id():
    (old,), (new,) = lines_of("The perſon ſaw it"), lines_of("The person saw it")
    assert (old.text, old.id, old.start) == ("The perſon ſaw it", new.id, new.start)


@pytest.mark.parametrize("mark", [*BREAKS, "•"])
def test_a_piece_of_a_word_is_no_hit(mark):
    assert lines_of(f"He over{mark}saw the see{mark}ds and the saw{mark}dust") == []


@pytest.mark.parametrize(
    "text",
    [
        "you see- the thing is",
        "I s- saw it",
        "and then- saw it",
        "Notes\n•See above",
        "Home•See also•Index",
        "what I see - truly",
        "what I see–\nand no more",
        "what I see– nothing more",
        "A: oh I see=\nB: =yes",
    ],
)
def test_dashes_bullets_and_false_starts_break_no_word(text):
    assert len(lines_of(text)) == 1


def test_a_hyphen_after_re_makes_another_word():
    found = lines_of("They re-sign or resign or res-ign", Word("resign", ("resign",)))
    assert [line.start for line in found] == [16, 26]


@pytest.mark.parametrize(
    ("marked", "targets"),
    [
        ('the see<gap reason="illegible" unit="chars" quantity="1"/> grew', []),
        ("the see<gap/>s grew", []),
        ('I fore<gap extent="2 letters"><desc>••</desc></gap>saw it', []),
        ('I see<gap reason="illegible" extent="1 word"/>there', ["see"]),
        ('I see <gap reason="illegible"/> there', ["see"]),
        ('on see<g ref="char:EOLhyphen"/>\n ing it', ["seeing"]),
        ("on see¬<lb/>\n ing it, he over-<lb/>saw it", ["seeing"]),
    ],
)
def test_gaps_and_breaks_in_tei(tmp_path, marked, targets):
    path = write(tmp_path / "a.xml", f"<TEI><teiHeader/><text><p>{marked}</p></text></TEI>")
    assert [line.target for line in lines(path)] == targets


def test_a_word_with_a_lacuna_is_no_hit():
    assert lines_of("the see\u3008…\u3009 and the see[..]ngs") == []

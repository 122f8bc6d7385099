import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sense_tagger.corpus.concordance import find_lines
from sense_tagger.corpus.gutenberg import read_book
from sense_tagger.lines import LINE_ID, Document
from sense_tagger.words import Word, built_in_words

SEE = built_in_words()["see"]
WORDS = ["I", "saw", "See", "_seen_", "oversees", "the", "café", "e\u0301", "😀", '"see,"', "moon."]
START = "*** START OF THE PROJECT GUTENBERG EBOOK LIGHT ***\n"
END = "*** END OF THE PROJECT GUTENBERG EBOOK LIGHT ***\nSee the licence.\n"


def lines_of(text, word=SEE):
    return list(find_lines(read_book("book.txt", text) or Document("book.txt", text), word))


@given(st.lists(st.tuples(st.sampled_from(WORDS), st.sampled_from([" ", "\r\n", "\u2028", "—"]))))
def test_offsets_lead_back_and_ids_are_distinct(pieces):
    text = "".join(word + space for word, space in pieces)
    lines = lines_of(text)
    assert len(lines) == sum(word in ("saw", "See", "_seen_", '"see,"') for word, _ in pieces)
    assert all(text[line.start : line.end] == line.target for line in lines)
    assert len({line.id for line in lines if LINE_ID.fullmatch(line.id)}) == len(lines)


@given(st.lists(st.sampled_from(WORDS), max_size=80), st.integers(12, 70))
def test_ids_survive_rewrapping_and_a_new_header(words, width):
    text = " ".join(words)
    wrapped = f"See this header.\n{START}{textwrap.fill(text, width)}\n{END}".replace("\n", "\r\n")
    assert [line.id for line in lines_of(wrapped)] == [line.id for line in lines_of(text)]


def test_the_id_of_a_known_line_never_changes():
    assert lines_of("I saw her")[0].id == "e2ritb4er2-phjsnx7m"


def test_context_stops_at_the_edges_of_the_document():
    first, last = lines_of("See what I saw")
    assert (first.left, last.right) == ("", "")


def test_long_texts_and_tokens_keep_every_hit():
    lines = lines_of(f"see {'x' * 100_000} saw {'word ' * 220_000}seen")
    assert [line.target for line in lines] == ["see", "saw", "seen"]
    assert max(len(line.text) for line in lines) < 900


@pytest.mark.parametrize("written", ["ﬁnding", "find\xading", "find-\ning", "ﬁnd-\r\n  ing"])
def test_typesetting_does_not_hide_a_hit(written):
    (line,) = lines_of(f"On {written} it", Word("find", ("finding",)))
    assert line.text == "On finding it"


@pytest.mark.parametrize(
    "book",
    [
        f"{START}I saw it.\n\nSee Project Gutenberg for more.\n\nShe sees it.\n{END}",
        f"{START}I saw it.\n\nEnd of Project Gutenberg's Light, Volume 1\n\nShe sees it.\n{END}",
        f"{START}I saw it.\nSee Project Gutenberg.\n{'One more line.' * 300}\nShe sees it.\n{END}",
        f"{START}I saw it.\n{END}\nSee the next header.\n{START}She sees it.\n{END}",
        f"I saw it.\n\nShe sees it.\n{END}",
        "I saw it.\n\nShe sees it.\n",
    ],
    ids=["notice", "volumes", "no blank lines", "two books", "no start", "no markers"],
)
def test_boilerplate_goes_and_the_book_stays(book):
    assert [line.target for line in lines_of(book)] == ["saw", "sees"]

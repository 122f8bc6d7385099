"""The grammatical fields of lines, and words that are studied in one part of speech."""

from pathlib import Path

import pytest
from study_helpers import fix_seeds, read_rows, write_rows

import sense_tagger
from sense_tagger.corpus.concordance import find_lines
from sense_tagger.errors import SenseTaggerError
from sense_tagger.grammar import pipelines
from sense_tagger.lines import GRAMMAR_FIELDS, Document
from sense_tagger.model.grammar import describe
from sense_tagger.words import Word

ANY = Word("any", ("see", "saw", "seen", "feel", "feels", "aware", "look", "could"))
pytestmark = pytest.mark.usefixtures("parser")


def lines_of(text):
    return list(find_lines(Document("doc", text), ANY))


@pytest.mark.parametrize(
    "case",
    [
        "She saw the horses.|saw|VERB|noun object|horse|no",
        "I do not see that it matters.|see|VERB|that clause||yes",
        "I see he is coming.|see|VERB|that clause||no",
        "We never saw why it failed.|saw|VERB|wh clause||yes",
        "They saw the children playing outside.|saw|VERB|object with -ing|child|no",
        "We saw him leave the house.|saw|VERB|object with infinitive|him|no",
        "We hope to see the work completed soon.|see|VERB|object with complement|work|no",
        "They see the treaty as a threat.|see|VERB|as phrase|treaty|no",
        "The comet was _seen_[12] by nobody else.|seen|VERB|passive|comet|no",
        "As we have seen, it is false.|seen|VERB|none||no",
        "I see no reason for it.|see|VERB|noun object|reason|yes",
        "We not only see it, but touch it.|see|VERB|noun object|it|no",
        "The things that we see are real.|see|VERB|noun object|thing|no",
        "She feels happy.|feels|VERB|complement||no",
        "He was not aware of the danger.|aware|ADJ|prepositional object|danger|yes",
        "These are the things of which we are aware.|aware|ADJ|prepositional object|thing|no",
        "I could not sleep.|could|AUX|none||yes",
        "Look at the moon.|look|VERB|prepositional object|moon|no",
        "It is old. The cloth has a soft feel. It is red.|feel|NOUN|none||no",
    ],
)
def test_fields(case):
    text, *expected = case.split("|")
    assert describe(ANY, lines_of(text)) == [dict(zip(GRAMMAR_FIELDS, expected, strict=True))]


def test_only_sentences_with_a_hit_are_parsed_and_only_once(tmp_path, monkeypatch):
    from sense_tagger.grammar.parsing import load

    monkeypatch.setenv("SENSE_TAGGER_CACHE", str(tmp_path / "cache"))
    nlp, parsed = load(pipelines.find_pipeline(ANY)), []
    tokenizer = nlp.tokenizer
    monkeypatch.setattr(nlp, "tokenizer", lambda text: parsed.append(text) or tokenizer(text))
    first, second = lines_of("It rained. I saw it, and I feel cold. We left.")
    assert [describe(ANY, [x])[0]["construction"] for x in (first, second, first)] == [
        *("noun object", "complement", "noun object")
    ]
    assert parsed == ["I saw it, and I feel cold."]


@pytest.fixture
def feelings():
    """120 verbs and 120 nouns, and a word that is studied as a verb."""
    things = [f"{a} {b}" for a in ("cold", "warm", "wet", "old") for b in ("stone", "wall", "sand")]
    people = ["I", "We", "They", "You", "The boys", "The girls", "Men", "Women", "Some", "Cooks"]
    texts = [f"{who} feel the {thing}." for who in people for thing in things]
    texts += [f"{who} like the feel of the {thing}." for who in people for thing in things]
    Path("texts.txt").write_text("\n\n".join(texts), encoding="utf-8")
    sense_tagger.add_word("feel", pos="VERB", senses=["touch", "think"])
    sense_tagger.add_corpus("texts", "texts.txt")
    fix_seeds(1)


def is_noun(row):
    return row["left"].endswith("the ") or row["left"].endswith("the")


def test_other_parts_of_speech_are_sampled_lightly_and_corrected(feelings):
    (waiting,) = sense_tagger.pre_annotate("texts", "feel", output="a.csv", n=8, blind=50).rounds
    rows = read_rows(waiting.file)
    assert 5 <= sum(map(is_noun, rows)) <= 17
    # People overrule the tagger: each of its nouns counts.
    answers = [row | {"your_sense": "think" if is_noun(row) else "touch"} for row in rows]
    sense_tagger.import_labels("texts", write_rows(answers))
    (part,) = sense_tagger.estimate("texts", "feel").words[0].parts
    assert part.lines.counted == 8 and part.groups[0].share.value == pytest.approx(0.5)


def test_labels_from_before_a_change_of_pos_are_asked_for_again(feelings):
    def answer(waiting, noun):
        rows = read_rows(waiting.file)
        answers = [row | {"your_sense": noun if is_noun(row) else "touch"} for row in rows]
        sense_tagger.import_labels("texts", write_rows(answers))
        return {row["id"] for row in rows if is_noun(row)}, len(rows)

    def found():
        (word,) = sense_tagger.estimate("texts", "feel").words
        return word.parts[0].group("touch").share, set(word.need_finer.get("texts", ()))

    sense_tagger.add_word("feel", pos="any")
    (waiting,) = sense_tagger.pre_annotate("texts", "feel", output="a.csv", n=0, blind=30).rounds
    nouns, _ = answer(waiting, "think")
    sense_tagger.add_word("feel", pos="VERB")
    assert found() == (None, nouns)
    (waiting,) = sense_tagger.teach("texts", "feel", n=0, blind=0).rounds
    assert answer(waiting, "other-word") == (nouns, len(nouns))
    assert (found()[0].value, found()[1]) == (1, set())
    sense_tagger.add_word("feel", pos="any")
    assert found() == (None, nouns)


def test_tag_predicts_other_word_and_gives_the_fields(feelings):
    examples = {"touch": "I feel the rain.", "think": "I feel that it is wrong."}
    entry = sense_tagger.add_word("feel", examples=examples)
    assert entry.senses[-1].meaning.startswith("any part of speech but VERB; not this word")
    sense_tagger.tag("texts", "all.csv", "feel", sample=20)
    rows = read_rows("all.csv")
    assert {(row["pos"], row["group"] == "other-word") for row in rows} == {
        *(("NOUN", True), ("VERB", False))
    }
    assert {row["object"] for row in rows} <= {"stone", "wall", "sand"}
    assert sense_tagger.add_word("feel", pos="any").senses[-1].meaning.startswith("not this word")
    sense_tagger.tag("texts", "all.csv", "feel", sample=20)
    assert "pos" not in read_rows("all.csv")[0]


@pytest.fixture
def table():
    texts = ["I saw the ship.", "I see the ship.", "I do not see that it is so.", "We see why."]
    groups = ["perceptual", "perceptual", "non-perceptual", "non-perceptual"]
    rows = [{"text": x, "group": y, "POS": "mine"} for x, y in zip(texts, groups, strict=True)]
    sense_tagger.import_labels("table", write_rows(rows), "see")


def shares(**options):
    parts = sense_tagger.estimate(options.pop("corpus", "table"), "see", **options).words[0].parts
    return {part.part: (part.lines.total, part.groups[0].share.value) for part in parts}


def test_fields_divide_and_choose_lines_and_go_into_a_snapshot(table):
    found = shares(by="Construction", where="negated=no", snapshot="found.json")
    assert (found["noun object"], found["wh clause"], len(found)) == ((2, 1), (1, 0), 3)
    assert shares(corpus="found.json") == found
    assert shares(where="object=ship") == {None: (2, 1)}
    sense_tagger.report("table", "page.html", "see", by="construction")
    assert "‘construction’ from its parse" in Path("page.html").read_text(encoding="utf-8")


def test_a_tables_own_column_goes_first_and_is_kept(table):
    assert list(shares(by="pos")) == [None, "mine"]
    sense_tagger.tag("table", "all.csv", grammar=True)
    assert {(row["pos"], row["own_POS"]) for row in read_rows("all.csv")} == {("VERB", "mine")}


def test_without_the_pipeline_its_options_give_the_command_and_all_else_works(table, monkeypatch):
    monkeypatch.setattr(pipelines, "DEFAULT", "en_not_installed")
    for attempt in (
        lambda: sense_tagger.add_word("feel", pos="VERB"),
        lambda: shares(by="construction"),
        lambda: sense_tagger.tag("table", "all.csv", grammar=True),
    ):
        with pytest.raises(SenseTaggerError, match="-m spacy download en_not_installed"):
            attempt()
    assert shares(by="form")["saw"] == (1, 1) and sense_tagger.tag("table", "all.csv").lines == 4


def test_a_pipeline_of_her_own(table):
    import spacy

    nlp = spacy.blank("de")
    nlp.add_pipe("attribute_ruler").add([[{"LOWER": "saw"}]], {"POS": "NOUN"})
    nlp.to_disk("mine")
    assert Path(sense_tagger.add_word("see", pipeline="mine").pipeline).is_absolute()
    sense_tagger.tag("table", "all.csv", grammar=True)
    assert [row["pos"] for row in read_rows("all.csv")] == ["NOUN", "", "", ""]
    with pytest.raises(SenseTaggerError, match="gives only form and pos, and no object"):
        shares(by="object")
    with pytest.raises(SenseTaggerError, match="is no spaCy pipeline"):
        sense_tagger.add_word("see", pipeline="workspace")

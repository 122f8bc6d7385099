"""The tagger as a spaCy component."""

import json
import subprocess
import sys

import pytest
import spacy
from spacy import displacy
from spacy.cli.evaluate import evaluate
from spacy.cli.package import package
from spacy.cli.train import train
from spacy.tokens import DocBin

import sense_tagger
from sense_tagger import SenseTaggerError
from sense_tagger.words import DATA

ANSWERS = {
    "I saw her": True,
    "She became aware of a faint smell of smoke": True,
    "I see your point": False,
    "We are aware of the legal risks": False,
    "He sharpened the saw": None,
    "Nobody oversees the see-saw": None,
    "": None,
}
LISTENER = {
    "@architectures": "spacy-transformers.TransformerListener.v1",
    "pooling": {"@layers": "reduce_mean.v1"},
}
SMALL_TRANSFORMER = "sentence-transformers/all-MiniLM-L6-v2"


@pytest.fixture(scope="module")
def nlp():
    return sense_tagger.load()


def results(doc):
    return [
        (span.start, span.label_, span._.perceptual_probability) for span in doc.spans["senses"]
    ]


def python(code, **options):
    done = subprocess.run(
        [sys.executable, *code], capture_output=True, text=True, timeout=240, **options
    )
    assert done.returncode == 0, done.stderr
    return done


@pytest.mark.parametrize(("text", "answer"), ANSWERS.items())
def test_the_answers_of_the_readme(nlp, text, answer):
    assert nlp(text)._.perceptual is answer


@pytest.mark.parametrize("written", ["SAW", "Saw", "_saw_", '"saw"', "“saw”", "—saw—", "--saw--"])
def test_any_case_emphasis_quotes_and_dashes(nlp, written):
    doc = nlp(f"From the window she {written} a red car in the street.")
    assert len(doc.spans["senses"]) == 1 and doc._.perceptual is True


def test_two_uses_get_two_answers_and_other_tokens_none(nlp):
    doc = nlp("I saw the red car, and now I see what you mean.")
    assert [token._.perceptual for token in doc if token._.sense] == [True, False]
    assert (doc[1]._.sense, doc[9]._.sense) == ("eyes", "understand")
    assert doc[1]._.perceptual_probability > 0.5 > doc[9]._.perceptual_probability
    assert (doc[0]._.sense, doc[0]._.perceptual, doc[0]._.perceptual_probability) == (None,) * 3
    assert (doc[:5]._.perceptual, doc[7:]._.perceptual, doc[2:5]._.perceptual) == (
        True,
        False,
        None,
    )


def test_another_word_has_a_sense_but_no_perceptual_answer(nlp):
    saw = nlp("He sharpened the saw")[3]
    assert (saw._.sense, saw._.perceptual, saw._.perceptual_probability) == (
        "other-word",
        None,
        None,
    )


def test_a_hit_after_a_million_characters_is_tagged_like_one_at_the_start(nlp):
    sentence = "At last we saw the harbour."
    filler = "Nothing happens here. " * 50_000 + "x" * 100_000
    long, short = nlp(f"{sentence} {filler}. {sentence}"), nlp(sentence)
    assert [span.id_ for span in long.spans["senses"]] == [short.spans["senses"][0].id_] * 2


def test_results_survive_a_docbin_and_show_in_displacy_and_a_frame(nlp):
    docs = list(nlp.pipe(ANSWERS))
    back = list(DocBin().from_bytes(DocBin(docs=docs).to_bytes()).get_docs(spacy.blank("en").vocab))
    assert [results(doc) for doc in back] == [results(doc) for doc in docs]
    assert "eyes" in displacy.render(back[0], style="span", options={"spans_key": "senses"})
    frame = sense_tagger.to_frame(back)
    assert frame["target"].tolist() == ["saw", "aware", "see", "aware", "saw"]
    assert frame["perceptual"].sum() == 2 and frame["perceptual"].isna().sum() == 1
    assert list(nlp.pipe([])) == []


def test_the_component_and_the_command_line_agree(nlp, essays, tmp_path):
    essay = next(essays.iterdir())
    sense_tagger.tag(essay, tmp_path / "tagged.jsonl")
    rows = map(json.loads, (tmp_path / "tagged.jsonl").read_text(encoding="utf-8").splitlines())
    doc = nlp(essay.read_text(encoding="utf-8"))
    for row, span in zip(rows, doc.spans["senses"], strict=True):
        assert (row["start"], row["sense"]) == (span.start_char, span.label_)
        assert row["probability"] == pytest.approx(span._.sense_probability, abs=2e-4)


def test_a_saved_pipeline_loads_with_no_import_offline_and_in_two_processes(
    nlp, tmp_path, monkeypatch
):
    nlp.to_disk(tmp_path / "saved")
    expected = [results(doc) for doc in nlp.pipe(ANSWERS)]
    (tmp_path / "use.py").write_text(
        f"""
import json, multiprocessing, spacy
if __name__ == "__main__":
    nlp, texts = spacy.load("saved"), {list(ANSWERS)}
    list(nlp.pipe(texts))
    for method in {{"spawn", "fork"}} & set(multiprocessing.get_all_start_methods()):
        multiprocessing.set_start_method(method, force=True)
        docs = nlp.pipe(texts, n_process=2, batch_size=3)
        print(json.dumps([
            [(s.start, s.label_, s._.perceptual_probability) for s in doc.spans["senses"]]
            for doc in docs
        ]))
"""
    )
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    assert set(python(["use.py"]).stdout.splitlines()) == {json.dumps(expected)}


def test_a_component_that_merges_tokens_must_come_first():
    nlp = sense_tagger.load()
    nlp.add_pipe("merge_entities", first=True)
    assert nlp("I saw her")._.perceptual is True
    nlp.add_pipe("merge_noun_chunks")
    with pytest.raises(SenseTaggerError, match="add it before"):
        nlp("I saw her")


def test_bytes_round_trip(nlp):
    other = sense_tagger.load(words="aware").from_bytes(nlp.to_bytes())
    assert results(other("I saw her")) == results(nlp("I saw her"))


def test_a_wrong_workspace_is_named_and_not_made(tmp_path):
    with pytest.raises(SenseTaggerError, match="no workspace"):
        sense_tagger.load(workspace=tmp_path / "typo")
    assert not (tmp_path / "typo").exists()


def test_a_pipeline_with_the_users_own_model_goes_through_spacy_package(labelled, tmp_path):
    sense_tagger.train(labelled, from_nothing=True)
    own = sense_tagger.load(workspace="workspace")
    own.to_disk(tmp_path / "own")
    (tmp_path / "packages").mkdir()
    package(tmp_path / "own", tmp_path / "packages", name="own", version="1.0", create_sdist=False)
    (tmp_path / "workspace").rename(tmp_path / "gone")
    folder = tmp_path / "packages" / "en_own-1.0"
    assert "sense-tagger" in json.loads((folder / "meta.json").read_text())["requirements"][
        0
    ].replace("_", "-")
    loaded = spacy.load(folder / "en_own" / "en_own-1.0")
    assert results(loaded("I saw her")) == results(own("I saw her"))


@pytest.fixture
def spacy_data(synthetic_rows, tmp_path):
    blank = spacy.blank("en")
    for name, rows in (("train", synthetic_rows[:240]), ("dev", synthetic_rows[240:])):
        docs = []
        for row in rows:
            docs.append(doc := blank(row["text"]))
            span = doc.char_span(row["start"], row["end"], row["sense"], alignment_mode="expand")
            doc.spans["senses"] = [span]
        DocBin(docs=docs).to_disk(tmp_path / f"{name}.spacy")
    return {"paths.train": "train.spacy", "paths.dev": "dev.spacy"}


def test_spacy_train_and_evaluate(spacy_data):
    steps = {"training.max_steps": 120, "training.eval_frequency": 60}
    train(DATA / "configs" / "tagger.cfg", "out", overrides=spacy_data | steps)
    assert evaluate("out/model-best", "dev.spacy")["sense_group_acc"] > 0.72


def test_predictions_in_a_tagged_file_never_train(essays):
    sense_tagger.tag(essays, "tagged.spacy")
    paths = {"paths.train": "tagged.spacy", "paths.dev": "tagged.spacy"}
    with pytest.raises(SenseTaggerError, match="No training example"):
        train(DATA / "configs" / "tagger.cfg", overrides=paths)


def test_training_as_a_listener(spacy_data):
    small = {"components.transformer.model.name": SMALL_TRANSFORMER}
    steps = {"training.max_steps": 60, "training.eval_frequency": 60}
    train(DATA / "configs" / "listener.cfg", "out", overrides=spacy_data | small | steps)
    assert evaluate("out/model-last", "dev.spacy")["sense_group_acc"] > 0.65
    trained = spacy.load("out/model-last")
    with pytest.raises(SenseTaggerError, match="enable `transformer`"):
        trained("I saw her", disable=["transformer"])
    with pytest.raises(SenseTaggerError, match="use it in that pipeline"):
        sense_tagger.load(model="out/model-last/sense_tagger")("I saw her")
    trained.replace_pipe("sense_tagger", "sense_tagger", config={"listener": LISTENER})
    with pytest.raises(SenseTaggerError, match="made for other vectors.*spacy train"):
        trained("I saw her")


def test_a_frame_names_the_word_in_a_tagged_file_and_passes_over_others_spans(tmp_path):
    (tmp_path / "one.txt").write_text("I saw her.")
    sense_tagger.tag("one.txt", "one.spacy")
    (doc,) = DocBin().from_disk("one.spacy").get_docs(spacy.blank("en").vocab)
    doc.spans["senses"].append(doc.char_span(6, 9, "eyes"))
    assert sense_tagger.to_frame(doc)[["word", "target"]].values.tolist() == [["see", "saw"]]


def test_a_second_component_keeps_the_spans_of_the_first():
    nlp = spacy.blank("en")
    for word in ("aware", "see"):
        nlp.add_pipe("sense_tagger", name=word, config={"words": [word]})
    doc = nlp(nlp("I saw her, and was aware that she saw me."))
    assert [span.text for span in doc.spans["senses"]] == ["saw", "aware", "saw"]

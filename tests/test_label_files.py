import json
from contextlib import closing
from pathlib import Path

import openpyxl
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from sense_tagger import SenseTaggerError, add_corpus, export_labels, import_labels, list_corpora
from sense_tagger.corpus.formats import read_documents
from sense_tagger.corpus.results import COLUMNS, TaggedLine, write_results
from sense_tagger.corpus.scan import scan_documents
from sense_tagger.corpus.sources import Reading, list_sources
from sense_tagger.lines import Label, unpack_prediction
from sense_tagger.tables.table import TABLE_SUFFIXES, read_table, write_table
from sense_tagger.words import built_in_words
from sense_tagger.workspace.corpora import known_corpora
from sense_tagger.workspace.dataset import Dataset
from sense_tagger.workspace.index import read_cells, read_lines
from sense_tagger.workspace.labels import add_labels, read_labelling
from sense_tagger.workspace.sample import Sample
from sense_tagger.workspace.store import Workspace

SEE = built_in_words()["see"]
BOOK = (
    "=😀 From the top of the hill we saw-- far off --the lights of the harbour.\n\n"
    "The committee did not see why the matter should wait another year.\n\n"
    "Tomorrow she is seeing her solicitor about the boundary wall."
)


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("SENSE_TAGGER_WORKSPACE", raising=False)


def table(*rows, name="labels.csv"):
    Path(name).write_text("\n".join(rows), encoding="utf-8")
    return name


def stored(name, word="see", workspace=None):
    """A corpus, with its lines, labels and cells."""
    with closing(Workspace(workspace)) as store:
        corpus, (word,) = known_corpora(store)[name], store.words(word)
        lines = list(read_lines(store, corpus, [word]))
        return (
            corpus,
            lines,
            read_labelling(Dataset(store, corpus, word)),
            read_cells(store, corpus),
        )


def roles(name, workspace=None):
    with closing(Workspace(workspace)) as store:
        return Sample(Dataset(store, known_corpora(store)[name], SEE)).roles


def in_force(name, word="see", workspace=None):
    _, lines, labelling, _ = stored(name, word, workspace)
    labels = (labelling.in_force.get(line.id) for line in lines)
    return [label and "|".join(sorted(label.senses)) for label in labels]


@pytest.fixture
def book():
    add_corpus("book", table(BOOK, name="book.txt"))
    return stored("book")[1]


def predictions(lines):
    return [TaggedLine(line, "book", "eyes", "perceptual", True, 0.9, "model") for line in lines]


def test_every_way_of_giving_a_label():
    file = table(
        "text,sense,group,perceptual",
        "I see a,Eyes,,",
        "I see b,eyes | meet,,",
        "I see c,unsure,,",
        "I see d,,other-word,",
        "I see e,,, Y ",
        "I see f,regard,,TRUE",
        "I see g,meet (perceptual),,",
        "I see h,,,",
    )
    result = import_labels("mine", file)
    assert (result.added, result.unlabelled, result.unused) == (7, 1, [])
    other, perceptual = ("|".join(sorted(SEE.groups[g])) for g in ("other-word", "perceptual"))
    assert in_force("mine") == ["eyes", "eyes|meet", "", other, perceptual, "regard", "meet", None]
    labels = stored("mine")[2].in_force.values()
    assert [label.group for label in labels if label.group] == ["perceptual"]
    assert import_labels("mine", file).added == 0


def test_rows_that_cannot_be_used_are_reported_by_number():
    file = table(
        "text,start,end,sense",
        "I see what you saw,15,18,eyes",
        "I see what <<<we>>> saw,,,eyes",
        "I see what he saw,,,eyes",
        "I see it,3,6,eyes",
        "I see it,two,5,eyes",
        "I see,,,eyse",
        "We saw it,,,eyes",
        "We saw it,,,meet",
        " They saw it ,5,8,eyes",
    )
    result = import_labels("mine", file, word="see")
    causes = ["not a form", "several uses", "offsets", "whole number", "no sense", "row 9", "row 8"]
    assert [unused.row for unused in result.unused] == [3, 4, 5, 6, 7, 8, 9]
    assert all(cause in u.cause for cause, u in zip(causes, result.unused, strict=True))
    assert [label.line.left for label in stored("mine")[2].in_force.values()] == [
        "I see what you ",
        "They ",
    ]


def test_a_file_of_no_use_leaves_nothing():
    with pytest.raises(SenseTaggerError, match="row 2"):
        import_labels("mine", table("text,sense", "no such word,a"), word="bank")
    with pytest.raises(SenseTaggerError, match="--columns sense="):
        import_labels("mine", table("text,verdict", "I see,eyes"))
    assert [entry.name for entry in list_corpora()] == ["PHILO-sample"]
    assert not list(Path("workspace").rglob("*.toml"))


def test_annotators_share_a_line_and_rows_keep_their_cells():
    file = table("text,sense,annotator,note", "I see it,eyes,a,=clear", "I see it,understand,b,")
    assert import_labels("mine", file).new_lines == 1
    _, (line,), labelling, cells = stored("mine")
    assert labelling.disputed == [line.id] and cells[line.id]["note"] == "=clear"


def test_an_old_file_does_not_undo_a_correction():
    old = table("text,sense", "I see it,eyes", name="old.csv")
    import_labels("mine", old)
    import_labels("mine", table("text,sense", "I see it,understand"))
    assert "changed since" in import_labels("mine", old).unused[0].cause
    assert in_force("mine") == ["understand"]


def test_rows_find_their_lines_by_id_or_by_their_words(book):
    by_id = table(
        "id,sense,source", f"{book[0].id},eyes,model-labelled", "aaaaaaaaaa-aaaaaaaa,eyes,"
    )
    result = import_labels("elsewhere", by_id)
    assert result.by_corpus == {"book": {"see": 1}} and [u.row for u in result.unused] == [3]
    assert "elsewhere" not in [entry.name for entry in list_corpora()]
    quoted = table("text,sense", "did not see why the matter should,understand", "is seeing,meet")
    assert [unused.row for unused in import_labels("book", quoted).unused] == [3]
    assert in_force("book") == ["eyes", "understand", None]
    assert not roles("book")


def test_a_random_sample_measures_unless_it_is_the_whole_corpus(book):
    import_labels("book", table("id,sense", f"{book[0].id},eyes"), random=True)
    import_labels("part", table("text,sense", "I see a,eyes", "I see b,"), random=True)
    import_labels("whole", table("text,sense", "I see c,eyes"), random=True)
    assert [(stored(x)[0].random, *roles(x).values()) for x in ("book", "part", "whole")] == [
        (False, "random"),
        (False, "random"),
        (True,),
    ]
    import_labels("whole", table("text,sense", "I see d,eyes"))
    assert not stored("whole")[0].random


def test_an_unknown_word_is_made_from_the_file():
    rows = ("1\t1\t<S> a .X-TANK fired </S>", "2\t2\t<S> the tank by the .X-tanks </S>")
    assert list(import_labels("tanks", table(*rows, name="a.tsv"), word="tank").new_words) == [
        "tank"
    ]
    lines = stored("tanks", "tank")[1]
    assert [(line.left, line.right) for line in lines] == [
        ("a ", " fired"),
        ("the tank by the ", ""),
    ]
    assert in_force("tanks", "tank") == ["1", "2"]


def test_a_class_of_words_takes_new_targets_and_finds_none_in_texts():
    def names(*targets):
        rows = (f"{n}\t{n % 2}\tnear .X-{name} today" for n, name in enumerate(targets))
        return table(*rows, name="names.tsv")

    import_labels("train", names("Ayr", "Bo", "Cork", "Di", "Ely", "Flo"), word="name")
    assert import_labels("test", names("Graz", "Hal"), word="name").added == 2
    assert add_corpus("book", table("I saw Cork", name="book.txt")).lines == {"see": 1}
    export_labels(output="all.csv")
    assert import_labels("again", "all.csv", workspace="other").added == 8


@pytest.mark.parametrize("suffix", TABLE_SUFFIXES)
def test_an_export_reads_back_whole(book, suffix):
    moment, eyes = "2020-01-02T03:04:05+00:00", frozenset(["eyes"])
    labels = [
        Label(book[0], eyes, "a", time=moment, guideline="v1", pre_label="regard"),
        Label(book[0], frozenset(), "a", time=moment),
        Label(book[0], eyes, "a", time=moment, guideline="v1", pre_label="regard"),
        Label(book[1], frozenset(["regard"]), "b", time=moment, group="perceptual", settles=True),
        Label(book[2], SEE.groups["perceptual"], "c", "model-labelled", moment),
    ]
    with closing(Workspace()) as store:
        add_labels(store, "book", labels)
    import_labels("book", table("id,sense", f"{book[1].id},regard"), random=True)
    import_labels("banks", table("text,sense,group,coder1", "a bank,shore,land,x"), word="bank")
    first, second = f"first{suffix}", f"second{suffix}"
    assert export_labels(output=first).by_origin == {"human": 6, "model-labelled": 1}
    assert import_labels("book", first).added == 0
    assert [import_labels("copy", first, workspace="empty").added for _ in range(2)] == [7, 0]
    copy, original = stored("copy", workspace="empty")[2], stored("book")[2]
    assert copy.history == original.history
    assert roles("copy", "empty") == roles("book") == {book[0].id: "training", book[1].id: "random"}
    export_labels(output=second, workspace="empty")
    before, after = ([cells for _, cells in read_table(f).records()] for f in (first, second))
    for row in before:
        assert any(row.items() <= again.items() for again in after)


@settings(max_examples=15, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(*[st.text("ab =-'\",;\t\n😀é", max_size=12)] * 2, st.sampled_from(TABLE_SUFFIXES))
def test_any_line_survives_import_and_export(tmp_path_factory, left, right, suffix):
    folder = tmp_path_factory.mktemp("round")
    file, first, second = folder / f"labels{suffix}", folder / "first", folder / "second"
    row = (f"{left} saw {right}", len(left) + 1, len(left) + 4, "eyes")
    write_table(file, ("text", "start", "end", "sense"), [row])
    import_labels("mine", file, workspace=first)
    export_labels(output=file, workspace=first)
    import_labels("mine", file, workspace=second)
    assert stored("mine", workspace=first)[1:3] == stored("mine", workspace=second)[1:3]


def test_a_label_outlives_its_line(book):
    import_labels("book", table("id,sense", f"{book[0].id},eyes"))
    export_labels(output="all.csv")
    for workspace in ("workspace", "other"):
        add_corpus("book", table("Now I see nothing.", name="book.txt"), workspace=workspace)
    assert import_labels("book", "all.csv").already_stored == 1
    assert import_labels("book", "all.csv", workspace="other").outside_corpus == 1
    assert in_force("book", workspace="other") == [None]


@pytest.mark.parametrize(
    ("suffix", "format"),
    [*((suffix, None) for suffix in TABLE_SUFFIXES), (".jsonl", "doccano"), (".jsonl", "prodigy")],
)
def test_tagged_lines_come_back_as_nothing_new(book, suffix, format):
    import_labels("book", table("id,perceptual", f"{book[0].id},yes"), annotator="a")
    labelled = TaggedLine(book[0], "book", None, "perceptual", True, 0.8, "human")
    write_results(f"tagged{suffix}", [labelled, *predictions(book[1:])], [SEE], format=format)
    result = import_labels("book", f"tagged{suffix}")
    assert (result.added, result.already_stored, result.predictions) == (0, 1, 2)


def test_the_drop_down_column_labels_and_corrects(book):
    def choose(row, choice):
        Path("tagged.xlsx").unlink(missing_ok=True)
        write_results("tagged.xlsx", [row], [SEE])
        workbook = openpyxl.load_workbook("tagged.xlsx")
        sheet = workbook.active
        assert [cell.value for cell in sheet["J"] + sheet["K"]][::2] == ["sense", "your_sense"]
        assert "K2" in sheet.data_validations.dataValidation[0].sqref
        assert choice in [cell.value for cell in workbook["choices"]["A"]]
        sheet["K2"] = choice
        workbook.save("tagged.xlsx")
        assert [import_labels("book", "tagged.xlsx").added for _ in range(2)] == [1, 0]
        return stored("book")[2].in_force[row.line.id]

    label = choose(predictions(book)[2], "meet")
    assert (label.senses, label.origin, label.pre_label) == ({"meet"}, "human", "eyes")
    for shown, choice in (("meet", "eyes"), ("eyes", "meet")):
        row = TaggedLine(book[2], "book", shown, "perceptual", True, 0.9, "human")
        assert choose(row, choice).senses == {choice}


def edit_records(*edits):
    records = map(json.loads, Path("out.jsonl").read_text(encoding="utf-8").splitlines())
    edited = (
        json.dumps(record | edit(record)) for record, edit in zip(records, edits, strict=True)
    )
    return table(*edited, name="back.jsonl")


def test_only_changes_come_back_from_doccano(book):
    def relabel(record):
        start, end, _ = record["label"][0]
        assert record["text"].encode("utf-16-le")[2 * start : 2 * end].decode("utf-16-le") == "saw"
        return {"id": 7, "label": [[start, end, "imagine"]]}

    write_results("out.jsonl", predictions(book), [SEE], format="doccano")
    import_labels("book", edit_records(relabel, lambda _: {"id": 8}, lambda _: {"label": []}))
    assert in_force("book") == ["imagine", None, None]


def test_only_answers_come_back_from_prodigy(book):
    write_results("out.jsonl", predictions(book), [SEE], format="prodigy")
    answers = (
        {"answer": "accept", "_view_id": "choice"},
        {"answer": "accept"},
        {"answer": "reject", "_view_id": "choice", "accept": ["meet"]},
    )
    import_labels("book", edit_records(*(lambda _, answer=answer: answer for answer in answers)))
    assert in_force("book") == ["eyes", None, None]


def test_the_users_columns_are_written_beside_ours():
    add_corpus("kwic", table("Left,Hit,Right,id,Time", "so I,saw,it,7,-noon"))
    _, lines, _, cells = stored("kwic")
    write_results("tagged.csv", predictions(lines), [SEE], cells)
    written = read_table("tagged.csv")
    assert written.header == (*COLUMNS, "Left", "Hit", "Right", "own_id", "own_Time")
    assert written.rows[0].cells[-5:] == ("so I", "saw", "it", "7", "-noon")


def test_spacy_output_has_the_spans_and_reads_as_a_corpus(book):
    from spacy.tokens import DocBin
    from spacy.vocab import Vocab

    write_results("out.spacy", predictions(book), [SEE])
    docs = list(DocBin().from_disk("out.spacy").get_docs(Vocab()))
    assert [doc.text for doc in docs] == [line.text for line in book]
    (span,) = docs[0].spans["senses"]
    assert (span.text, span.label_, unpack_prediction(span.id_).probability) == ("saw", "eyes", 0.9)
    documents = read_documents(*list_sources(Path("out.spacy")), Reading())
    assert [line.id for line in scan_documents(documents, [SEE]).lines] == [x.id for x in book]


@pytest.mark.parametrize(
    ("file", "word", "added"),
    [
        ("bnc-gold/see.tsv", None, 761),
        ("bnc-gold/aware.tsv", None, 792),
        ("senses/semcor_see.tsv", None, 1027),
        ("senses/interest.tsv", "interest", 2368),
        ("yarowsky/perplace-test.tsv", "perplace", 400),
        ("formats/prodigy/emerson_annotated_text.jsonl", "emerson", 30),
    ],
)
def test_real_labels(shared_data, file, word, added):
    assert import_labels("real", shared_data / file, word).added == added

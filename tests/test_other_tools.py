"""Labels from R, Excel and other labelling tools, and what `corpus add` shows of a file."""

from pathlib import Path

import pytest
from test_formats import write
from test_label_files import in_force, stored, table
from typer.testing import CliRunner

from sense_tagger import SenseTaggerError, add_corpus, evaluate, export_labels, import_labels
from sense_tagger.cli.app import app
from sense_tagger.tables.table import read_table, write_table
from sense_tagger.words import read_words


def senses_of(word):
    return read_words(Path("workspace/words"))[word].sense_names


def exported(column):
    export_labels(output="out.csv")
    return [cells[column] for _, cells in read_table("out.csv").records()]


def test_a_new_word_has_each_sense_once_and_none_from_a_missing_value_or_json():
    cells = ["River bank.", "river-bank", "NA", "#N/A", '{"rating": 3}', '["money"]', "unsure."]
    write_table("a.csv", ["text", "sense"], [(f"bank {n}", cell) for n, cell in enumerate(cells)])
    result = import_labels("banks", "a.csv", word="bank")
    assert senses_of("bank") == ("River bank", "money")
    assert (result.added, result.unlabelled, [row.row for row in result.unused]) == (4, 2, [6])


def test_a_sense_may_really_be_called_none():
    assert CliRunner().invoke(app, "word add bank --sense None --sense some").exit_code == 0
    import_labels("banks", table("text,sense", "a bank,None", "the bank,NA"), word="bank")
    assert in_force("banks", "bank") == ["None", None]


def test_one_annotator_spelt_in_several_ways():
    import_labels("mine", table("text,sense,annotator", "I see a,eyes,Zoë", "I see b,eyes,ZOË "))
    import_labels("mine", table("text,sense", "I see c,eyes"), annotator="zoe\u0308")
    assert exported("annotator") == ["Zoë"] * 3


@pytest.mark.parametrize(
    ("name", "word", "added", "annotators"),
    [
        *(("r-missing.csv", "sound", 3, 1), ("sense-spellings.csv", "sound", 3, 1)),
        *(("label-studio.csv", None, 4, 1), ("annotator-spellings.csv", None, 2, 1)),
        ("excel-unicode.txt", None, 10, 1),
    ],
)
def test_awkward_samples(shared_data, name, word, added, annotators):
    assert import_labels("mine", shared_data / "awkward" / name, word).added == added
    assert len(set(exported("annotator"))) == annotators
    assert not word or senses_of(word) == ("auditory", "valid")


def test_a_renamed_file_has_its_new_name_in_an_export():
    add_corpus("mine", write(Path("texts/a.txt"), "From the hill we saw the harbour.").parent)
    import_labels("mine", table("text,sense", "From the hill we saw the harbour.,eyes"))
    Path("texts/a.txt").rename("texts/b.txt")
    assert exported("doc") == ["b.txt"]
    write(Path("texts/broken.pdf"), "no such format")
    assert exported("doc") == ["b.txt"]


def test_a_row_is_stored_once_for_all_its_lines():
    rows = [(f"I see mill {n}. " * 100, letter * 50_000) for n, letter in enumerate("ab")]
    write_table("a.csv", ["text", "note"], rows)
    add_corpus("mine", "a.csv")
    assert Path("workspace/store.sqlite3").stat().st_size < 1_000_000
    _, lines, _, cells = stored("mine")
    assert [cells[line.id]["note"][0] for line in lines] == ["a"] * 100 + ["b"] * 100


def test_add_shows_three_lines_and_names_other_encodings():
    write(Path("texts/a.txt"), "We_PP saw_VV it_PP ._.")
    write(Path("texts/b.txt"), "Zoë sees a.\r\n\r\nI see b.\r\n\r\nI see c.".encode("cp1252"))
    printed = CliRunner().invoke(app, "corpus add mine texts").stdout
    assert "Read as windows-1252, not UTF-8: b.txt." in printed
    shown = [row.strip() for row in printed.splitlines() if row.startswith("  ")]
    assert len(shown) == 3 and shown[0] == "We [saw] it." and shown[1].startswith("Zoë [sees] a.")


def test_no_line_in_a_file_that_has_the_word_is_an_error():
    with pytest.raises(SenseTaggerError, match="labels.csv has the word 'see'.*--columns"):
        add_corpus("mine", table("text,Satz", "A1,I see it"))
    assert add_corpus("mine", table("left,hit,right", "I see the,bank,now")).unknown_targets
    assert add_corpus("mine", table("Nothing here.", name="a.txt")).lines == {}


def test_a_misread_file_among_others_is_an_error():
    write(Path("texts/a.txt"), "I see it.")
    write(Path("texts/b.csv"), "text,Satz\nA1,We saw it\n")
    with pytest.raises(SenseTaggerError, match="b.csv has the word 'see'.*--columns"):
        add_corpus("mine", "texts")
    assert add_corpus("mine", "texts", columns="text=Satz").lines == {"see": 2}


def test_a_file_may_have_the_word_outside_its_text_or_repeat_another():
    for name, contents in {
        "a.cha": "@Begin\n*CHI:\tdoggie .\n%com:\tsees it\n@End\n",
        "b.txt": '<text title="What I saw">\n<p>It was the end.</p></text>',
        "c.csv": "text,year\nI see it,1990\n",
        "d.csv": "text,year\nI see it,1990\n",
        "e.csv": "left,hit,right\nI see the,bank,now\n",
    }.items():
        write(Path("texts", name), contents)
    assert add_corpus("mine", "texts").lines == {"see": 1}


@pytest.mark.parametrize(
    ("contents", "doc"),
    [
        ("doc\ttext\t\n1\tmill\tI see it\n2\tmill\tWe saw it\n", "mill"),
        ("doc\ttext\tsense\n1\tmill\tI see it\t\n2\tmill\tWe saw it\t\n", "mill"),
        ("doc\ttext\t\n1\tI see it\tmy own note\n2\tWe saw it\tand one more\n", "1"),
    ],
)
def test_row_names_are_told_from_a_column_without_a_name(contents, doc):
    found = add_corpus("mine", write(Path("a.tsv"), contents)).examples
    assert [line.text for line in found] == ["I see it", "We saw it"] and found[0].doc == doc


@pytest.mark.parametrize("hit", ["saw/see-v", "saw /VVD/see"])
def test_a_hits_attributes_are_no_context(hit):
    (line,) = add_corpus("mine", table("Left,KWIC,Right", f"Then we,{hit},it go")).examples
    assert line.text == "Then we saw it go"


def test_a_hits_tags_are_not_taken_for_its_words():
    rows = (f"So we,see/{tag},it go" for tag in ("in", "vb", "nn"))
    assert add_corpus("mine", table("Left,KWIC,Right", *rows)).lines == {"see": 3}


def test_label_studios_spans_in_jsonl():
    spans = '[{"start": 2, "end": 5, "labels": ["eyes"]}]'
    path = write(Path("a.jsonl"), f'{{"text": "I see it", "label": {spans}}}')
    assert import_labels("mine", path, "see").added == 1


@pytest.mark.parametrize("cell", ["#NV", "#VALUE!", "character(0)", "."])
def test_a_failed_formula_is_no_sense(cell):
    path = table("text,sense", "A bank,river", "My bank,money", f"No bank,{cell}")
    assert import_labels("mine", path, "bank").unlabelled == 1


def test_errors_name_the_corpus_that_was_tested():
    rows = [f"I see the mill {n},eyes" for n in range(6)]
    rows += [f"I see your point {n},understand" for n in range(6)]
    import_labels("A", table("text,sense", *rows))
    import_labels("B", table("text,sense", "We see the mill,understand", "We see a point,eyes"))
    evaluate("A", test="B", errors="errors.csv", preset="centroid")
    assert {cells["corpus"] for _, cells in read_table("errors.csv").records()} == {"B"}

"""Rounds as spreadsheets, and the loop that works towards a margin."""

import shutil
from pathlib import Path

import openpyxl
import pytest
from books_helpers import NO, YES, Books, holds, width
from study_helpers import read_rows, write_rows
from typer.testing import CliRunner

import sense_tagger
from sense_tagger import SenseTaggerError
from sense_tagger.cli.app import app
from sense_tagger.tables.table import read_table


@pytest.fixture
def books():
    return Books(a=(130, 20), b=(40, 210))


def printed(*arguments):
    return CliRunner().invoke(app, arguments, catch_exceptions=False).stdout


def fill(file, answer):
    book = openpyxl.load_workbook(file)
    header, *rows = book["lines"].iter_rows()
    for row in rows:
        cells = {name.value: cell for name, cell in zip(header, row, strict=True)}
        cells["your_sense"].value = answer({name: cell.value for name, cell in cells.items()})
    book.save(file)


def test_a_workbook_has_each_words_choices_and_the_guideline():
    Path("odd.txt").write_text("=1+1 is what I see here.\n\nShe was aware of the smoke.")
    sense_tagger.pre_annotate("odd.txt", output="round.xlsx")
    assert not Path("workspace/doccano").exists()
    book = openpyxl.load_workbook("round.xlsx", rich_text=True)
    sheet = book.active
    columns = {cell.value: cell.column_letter for cell in sheet[1]}
    assert list(columns)[:5] == ["id", "passage", "target", "pre_label", "your_sense"]
    for number in (2, 3):
        cells = {name: sheet[f"{letter}{number}"] for name, letter in columns.items()}
        answer, rules = cells["your_sense"], sheet.data_validations.dataValidation
        (rule,) = (rule for rule in rules if answer.coordinate in rule.sqref)
        offered = [cell.value for (cell,) in book["choices"][rule.formula1.partition("!")[2]]]
        assert ("meet (perceptual)" in offered) == (cells["word"].value == "see")
        assert "unsure" in offered and answer.value is None and cells["target"].font.bold
        assert cells["passage"].data_type != "f" and cells["passage"].value[1].font.b
        assert cells["passage"].value[1].text == cells["target"].value
    guideline = [cell for row in book["guideline"].iter_rows(values_only=True) for cell in row]
    assert {"see", "aware", "Hard cases", "reference (perceptual)"} <= set(guideline)


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".xlsx"])
def test_a_first_round_has_uncertain_lines_beside_blind_ones(books, suffix):
    sense_tagger.pre_annotate("books", "see", output=f"round{suffix}")
    rows = [cells for _, cells in read_table(f"round{suffix}").records()]
    blind = books.sample.measuring
    assert (len(rows), len(blind)) == (50, 30)
    assert all(bool(row["pre_label"]) == (row["id"] not in blind) for row in rows)
    assert sense_tagger.import_labels("books", f"round{suffix}").added == 0
    assert sense_tagger.pre_annotate("books", "see", output=f"again{suffix}").rounds[0].lines == 50
    assert [cells for _, cells in read_table(f"again{suffix}").records()] == rows


def test_a_sheet_comes_back_in_parts_and_in_any_order(books):
    rows = books.answered(books.run(sense_tagger.pre_annotate))
    assert books.bring(sorted(rows[:20], key=lambda row: row["right"])).added == 20
    part, (status,) = books.estimate(), sense_tagger.status().words
    assert part.lines.skipped == 0 and part.lines.blind + part.lines.waiting == 30
    assert status.waiting == 30 and "labels import books" in status.next
    bare = [{"ID": row["id"], "Your sense": row["your_sense"].upper()} for row in rows[::-1]]
    assert books.bring(bare).added == 30
    (lesson,) = sense_tagger.teach("books", "see").words
    wrong = sum(row["pre_label"] not in ("", row["your_sense"]) for row in rows)
    assert (lesson.labels, lesson.pre_labelled, lesson.corrected) == (50, 20, wrong)
    assert books.estimate().without_contested[0].share


def test_a_colon_in_a_senses_name_does_not_turn_an_accepted_pre_label_into_a_correction(books):
    examples = {"a: eyes": "I saw the red car.", "a: mind": "I see your point."}
    sense_tagger.add_word("plain", forms=["see", "saw"], examples=examples)
    sense_tagger.pre_annotate("books", "plain", n=6, blind=0, output="round.csv")
    books.bring([row | {"your_sense": row["pre_label"]} for row in read_rows("round.csv")])
    (lesson,) = sense_tagger.teach("books", "plain").words
    assert (lesson.pre_labelled, lesson.corrected) == (6, 0)


def test_no_command_overwrites_answers(books):
    sense_tagger.pre_annotate("books", "see", output="round.xlsx")
    fill("round.xlsx", lambda row: YES if row["pre_label"] else None)
    write_rows([{"id": "é", "Your Sense": YES}], "mine.csv")
    for file in ("round.xlsx", "mine.csv"):
        before = Path(file).read_bytes()
        for command in (
            sense_tagger.pre_annotate,
            sense_tagger.teach,
            sense_tagger.tag,
            sense_tagger.ngrams,
        ):
            with pytest.raises(SenseTaggerError, match="holds answers"):
                command("books", words="see", output=file)
        assert Path(file).read_bytes() == before
    sense_tagger.import_labels("books", "round.xlsx")
    with pytest.raises(SenseTaggerError, match="holds answers"):
        sense_tagger.teach("books", "see", output="round.xlsx", n=5)
    assert len(books.sample.draws) == 1


def test_a_team_gets_a_file_each_and_settles_its_disputes(books):
    team = {"annotators": ["ann", "bo"], "overlap": 0.5, "n": 4, "blind": 4}
    rounds = sense_tagger.pre_annotate("books", "see", output="round.xlsx", **team).rounds
    assert sorted(Path(each.file).name for each in rounds) == ["round-ann.xlsx", "round-bo.xlsx"]
    for name, answer in (("ann", YES), ("bo", NO)):
        fill(f"round-{name}.xlsx", lambda row, answer=answer: answer)
        assert sense_tagger.import_labels("books", f"round-{name}.xlsx").added == 6
    taught = sense_tagger.teach("books", "see", n=0, blind=0)
    assert taught.words[0].disputed == 4
    assert [Path(each.file).name for each in taught.rounds] == ["round-2-ann.xlsx"]
    fill("round-2-ann.xlsx", lambda row: YES if "differ" in row["remark"] else None)
    for file, added in (("round-ann.xlsx", 0), ("round-2-ann.xlsx", 4), ("round-2-ann.xlsx", 0)):
        assert sense_tagger.import_labels("books", file).added == added
    assert not books.sample.labelling.disputed and len(books.sample.blind) == 4


def test_the_loop_stops_at_the_margin_with_fewer_labels_than_random_takes(books):
    rows, sizes = books.run(sense_tagger.pre_annotate), []
    while rows:
        assert books.last.progress[0].remaining >= len(rows)
        sizes.append((len(rows), sum(bool(row["pre_label"]) for row in rows)))
        books.bring(books.answered(rows))
        rows = books.run(sense_tagger.teach)
    part = books.estimate()
    assert books.last.progress[0].done and width(part) <= 0.1 and holds(part, books.true_share)
    # Random labelling takes 195 of these 400 lines.
    assert sum(size for size, _ in sizes) < 170 and not any(n for _, n in sizes[1:])
    sheets = set(Path().glob("round-*"))
    assert "the work is done" in printed("teach", "books", "-o", "more.csv")
    assert not sense_tagger.pre_annotate("books", "see", output="more.csv").rounds
    assert set(Path().glob("round-*")) == sheets and not Path("more.csv").exists()
    assert len(books.run(sense_tagger.teach, n=0, blind=7)) == 7


def test_the_aim_last_given_holds_until_another_is(books):
    books.label(margin=12, where="doc=a.txt")
    lines, told = books.lines, printed("teach", "books")
    assert "±12 points where doc=a.txt" in told
    assert all(lines[line].doc.startswith("a") for line in books.sample.measuring)
    rows = books.run(sense_tagger.pre_annotate, margin=8, by="doc")
    while rows:
        books.bring(books.answered(rows))
        rows = books.run(sense_tagger.teach)
    parts = sense_tagger.estimate("books", by="doc").words[0].parts
    assert len(parts) == 3 and all(width(part) <= 0.16 for part in parts)
    assert "--margin 8 --by doc" in printed("teach", "books")
    with pytest.raises(SenseTaggerError, match="no field"):
        books.run(sense_tagger.teach, by="colour")
    assert sense_tagger.teach("books").progress[0].by == "doc"


def test_rows_left_blank_come_again_and_keep_the_work_open(books):
    rows = books.answered(books.run(sense_tagger.pre_annotate, n=0, blind=200))
    books.bring(rows[20:])
    assert sense_tagger.teach("books", "see", margin=5).progress[0].done is False
    again = read_rows(books.run(sense_tagger.teach) and books.last.rounds[0].file)
    assert [row["id"] for row in again] == [row["id"] for row in rows[:20]]
    books.bring(rows)
    assert sense_tagger.teach("books", "see").progress[0].done


def test_uncertain_lines_owe_nothing_to_blind_labels(books):
    rows, chosen = books.answered(books.run(sense_tagger.pre_annotate, n=10, blind=30)), []
    for workspace, answer in (("one", YES), ("two", NO)):
        books.workspace = shutil.copytree("workspace", workspace)
        books.bring([row if row["pre_label"] else row | {"your_sense": answer} for row in rows])
        books.run(sense_tagger.teach)
        chosen.append(set(books.sample.draws[-1].for_training))
    assert chosen[0] == chosen[1] and len(chosen[0]) == 10


def test_an_answer_in_the_wrong_column_is_reported(books):
    rows = books.run(sense_tagger.pre_annotate, n=3, blind=3)
    unused = books.bring([rows[0] | {"pre_label": "meet"}, *rows[1:]]).unused
    assert [(each.row, "your_sense" in each.cause) for each in unused] == [(2, True)]


@pytest.mark.parametrize("command", [sense_tagger.teach, sense_tagger.pre_annotate])
def test_a_round_that_was_stored_and_not_written_is_written_next_time(books, command, monkeypatch):
    books.label()
    with monkeypatch.context() as patched, pytest.raises(ZeroDivisionError):
        patched.setattr("sense_tagger.annotation.sheets._write", lambda *_: 1 / 0)
        sense_tagger.teach("books", "see")
    (waiting,) = command("books", "see").rounds
    assert {row["id"] for row in read_rows(waiting.file)} == {*books.sample.draws[-1].taken}
    assert "Next: sense-tagger teach" in printed("estimate", "books", "--margin", "2")

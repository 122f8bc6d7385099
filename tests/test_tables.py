import zipfile

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sense_tagger.errors import SenseTaggerError
from sense_tagger.tables import limits
from sense_tagger.tables.table import TABLE_SUFFIXES, parse_table, read_table, write_table

FORMULAS = ["=1+1", "+44 20", "-so I saw", "@home", "'=quoted", "\t=tabbed", "#N/A"]
CELL = st.lists(
    st.sampled_from([*"ab ,;\t\r\n\"'=-@\x01\u2028é😀", "_x000D_", "sep=;"]), max_size=6
).map("".join)


@pytest.mark.parametrize("suffix", TABLE_SUFFIXES)
@settings(max_examples=30)
@given(rows=st.lists(st.tuples(CELL, CELL, st.just("end")), min_size=1, max_size=4))
def test_any_cell_comes_back_unchanged(tmp_path_factory, suffix, rows):
    path = tmp_path_factory.mktemp("table") / f"rows{suffix}"
    write_table(path, ("a", "b", "c"), iter(rows))
    table = read_table(path, header=("a", "b", "c"))
    assert table.header == ("a", "b", "c")
    assert [row.cells for row in table.rows] == rows


@pytest.mark.parametrize("suffix", TABLE_SUFFIXES)
def test_formulas_stay_text(tmp_path, suffix):
    path = tmp_path / f"rows{suffix}"
    write_table(path, ("text", "yes", "none", "number"), [(f, True, None, -2) for f in FORMULAS])
    assert [row.cells for row in read_table(path).rows] == [(f, "true", "", "-2") for f in FORMULAS]
    if suffix == ".xlsx":
        assert {cell.data_type for cell in openpyxl.load_workbook(path).active["A"]} == {"s"}
    elif suffix != ".jsonl":
        assert not any(row.startswith(tuple("=+-@")) for row in path.read_text().splitlines())


@pytest.mark.parametrize(
    ("data", "number"),
    [
        (b'text,sense\n"Well, I see",eyes\n', 2),
        (b"\xef\xbb\xbftext;sense\r\nWell, I see;eyes\r\n", 2),
        (b"My labels\n\n text \tsense\n\t\nWell, I see\teyes\t\n\n", 5),
        (b"sep=;\ntext;sense\nWell, I see;eyes", 3),
        (b'text,sense\r"Well, I see",eyes\r', 2),
    ],
)
def test_untidy_files_read_like_clean_ones(data, number):
    table = parse_table(data, "rows.csv", header=["text", "sense"])
    assert list(table.records()) == [(number, {"text": "Well, I see", "sense": "eyes"})]


def test_quotation_marks_in_an_unquoted_tsv_are_text():
    table = parse_table(b'id\ttext\n1\t" I see\n2\tit now "\n', "rows.tsv")
    assert [row.cells[1] for row in table.rows] == ['" I see', 'it now "']


def test_an_unclosed_quotation_is_named_not_swallowed():
    with pytest.raises(SenseTaggerError, match="Row 2 of rows.csv"):
        parse_table(b'text,sense\n"I see,eyes\nI saw,eyes\n', "rows.csv")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16"])
@pytest.mark.parametrize(
    "text", ["Brontë", "“I don’t see” – £5…", "plain " * 50_000 + "café"], ids=len
)
def test_what_excel_saves_needs_no_option(encoding, text):
    data = f"text,sense\n{text},eyes\n".encode(encoding)
    assert parse_table(data, "rows.csv").rows[0].cells == (text, "eyes")


def test_an_encoding_that_is_given_overrides():
    data = "text,sense\nI saw Łódź,eyes\n"
    for encoding in ("cp1250", "utf-16-le"):
        table = parse_table(data.encode(encoding), "rows.csv", encoding)
        assert table.rows[0].cells[0] == "I saw Łódź"
    with pytest.raises(SenseTaggerError, match="rows.csv is not utf-8"):
        parse_table(data.encode("cp1250"), "rows.csv", "utf-8")
    with pytest.raises(SenseTaggerError, match="rows.csv.*--encoding utf-16"):
        parse_table(b"t\0e\0x\0t\0", "rows.csv")


def test_excel_is_told_the_encoding_of_our_csv(tmp_path):
    write_table(tmp_path / "rows.csv", ["text"], [["café"]])
    assert (tmp_path / "rows.csv").read_bytes() == "text\r\ncafé\r\n".encode("utf-8-sig")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16", "utf-16-le"])
@pytest.mark.parametrize("sign", ",;\t")
def test_a_filled_sheet_is_never_written_over(tmp_path, encoding, sign):
    path, filled = tmp_path / "round.csv", f"left{sign}your_sense\r\ncafé{sign}eyes\r\n"
    path.write_bytes(filled.encode(encoding))
    with pytest.raises(SenseTaggerError, match="answers"):
        write_table(path, ["text"], [["new"]])
    assert path.read_bytes() == filled.encode(encoding)


@pytest.mark.parametrize(
    "data",
    [
        b'"text"\t"sense"\n"1"\t"He said \\"see\\", twice"\t"eyes"\n"2"\t"b"\tNA\n',
        b'"text" "sense"\n"1" "He said \\"see\\", twice" "eyes"\n"2" "b" NA\n',
        b'text\tsense\n1\tHe said "see", twice\teyes\n2\tb\tNA\n',
        b'"";"text";"sense"\n"1";"He said ""see"", twice";"eyes"\n"2";"b";NA\n',
        b'text,sense\n"He said ""see"", twice",eyes,\nb,NA,\n',
    ],
)
def test_tables_as_r_writes_them(data):
    (_, first), _ = parse_table(data, "rows.txt", header=["text", "sense"]).records()
    assert (first["text"], first["sense"]) == ('He said "see", twice', "eyes")


@pytest.mark.parametrize("sign", ",;\t")
def test_signs_within_cells_are_not_taken_for_the_delimiter(sign):
    rows = [("so I ", "saw", " it go", "a | b | c | d | e"), ("", "See", "!", "a | b | c | d | e")]
    data = "\n".join(sign.join(row) for row in [("left", "hit", "right", "choices"), *rows])
    assert [row.cells for row in parse_table(data.encode(), "rows.csv").rows] == rows


def test_a_single_column_keeps_its_bare_commas():
    table = parse_table(b"text\nWell, I see; yes\nI saw it, too\nNo\n", "rows.csv", header=["text"])
    assert [row.cells for row in table.rows] == [("Well, I see; yes",), ("I saw it, too",), ("No",)]


@pytest.mark.parametrize("suffix", TABLE_SUFFIXES)
def test_a_failed_write_leaves_the_old_file(tmp_path, suffix):
    def rows():
        yield ["new"]
        raise KeyboardInterrupt

    path = tmp_path / f"rows{suffix}"
    write_table(path, ["text"], [["old"]])
    with pytest.raises(KeyboardInterrupt):
        write_table(path, ["text"], rows())
    assert [row.cells for row in read_table(path).rows] == [("old",)]
    assert list(tmp_path.iterdir()) == [path]


def test_tables_past_a_limit_are_refused(tmp_path, monkeypatch):
    with pytest.raises(SenseTaggerError, match="columns"):
        parse_table(b"a," * 3000, "wide.csv")
    with pytest.raises(SenseTaggerError, match="cells"):
        parse_table(b"a," * 1900 + b"\na" * 30_000, "ragged.csv")
    with pytest.raises(SenseTaggerError, match="Line 1 .* nested"):
        parse_table(b'{"a":' + b"[" * 100_000, "deep.jsonl")
    monkeypatch.setattr(limits, "OFFICE_BYTES", limits.MB)
    with zipfile.ZipFile(tmp_path / "swollen.xlsx", "w", zipfile.ZIP_DEFLATED) as book:
        book.writestr("xl/sharedStrings.xml", b" " * 2 * limits.MB)
    with pytest.raises(SenseTaggerError, match="limit of 1 MB"):
        read_table(tmp_path / "swollen.xlsx")


@pytest.mark.parametrize("name", ["a.csv", "a.tsv"])
def test_excel_is_told_that_a_table_is_utf_8(tmp_path, name):
    write_table(tmp_path / name, ["name"], [["Zoë"]])
    assert (tmp_path / name).read_bytes() == "\ufeffname\r\nZoë\r\n".encode()

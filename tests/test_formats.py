import gzip
import io
import json
import os
import random
import subprocess
import sys
import zipfile

import pytest

from sense_tagger.corpus.concordance import find_lines
from sense_tagger.corpus.formats import read_documents, recognise
from sense_tagger.corpus.sources import Reading, list_sources, survey
from sense_tagger.errors import SenseTaggerError
from sense_tagger.tables import limits
from sense_tagger.words import built_in_words

SEE = built_in_words()["see"]
SENTENCE = "Then we didn't see the old mill, sadly."
LEFT, RIGHT = "Then we didn't", "the old mill, sadly."
TOKENS = ["Then", "we", "did", "n't", "see", "the", "old", "mill", ",", "sadly", "."]
GLUED = ("did", "mill", "sadly")


def bnc_text(genre="ACPROSE", key="A00", body="wtext"):
    words = "".join(f'<w c5="X">{t}{"" if t in (*GLUED, ".") else " "}</w>' for t in TOKENS)
    return (
        f'<bncDoc xml:id="{key}"><teiHeader><sourceDesc><bibl><title>Mills &amp; ponds</title>'
        '<author>Anon</author><imprint><date value="1990">1990</date></imprint></bibl></sourceDesc>'
        f'</teiHeader>\n<{body} type="{genre}"><p>\n<s n="1">{words}</s></p></{body}></bncDoc>\n'
    )


CONLLU = "# newdoc id = mill\n" + "".join(
    f"{n}\t{t}\t_\t_\t_\t_\t0\t_\t_\t{'SpaceAfter=No' if t in GLUED else '_'}\n"
    for n, t in enumerate(TOKENS, 1)
)
VERTICAL = '<text id="mill">\n<s>\n' + "".join(f"{t}\tX\t{t}\n" for t in TOKENS) + "</s>\n</text>\n"
SAMPLES = {
    "plain.txt": ("text", f"{LEFT}\r\nsee {RIGHT}"),
    "bnc.xml": ("BNC XML", bnc_text()),
    "spoken.xml": ("BNC XML", bnc_text("CONVRSN", body="stext")),
    "tei.xml": (
        "TEI",
        '<TEI xmlns="http://www.tei-c.org/ns/1.0"><teiHeader><title>I see</title></teiHeader><text>'
        f'<p>{LEFT} s<lb break="no"/>\n ee <choice><sic>teh</sic><corr>the</corr></choice> '
        "<hi>old</hi> mill,<fw>See over</fw> sadly.</p></text></TEI>",
    ),
    "page.html": (
        "HTML",
        f"<title>See</title><nav>See</nav><script>see()</script><p>{LEFT} <i>see</i><br>{RIGHT}",
    ),
    "entry.html": (
        "SEP entry",
        f'<p>See the menu</p><div id="aueditable"><div id="toc">Seeing</div><p>{LEFT} see'
        f'<sup>[<a href="notes.html">1</a>]</sup> {RIGHT}</p><p id="bibliography">Seen</p></div>',
    ),
    "mill.conllu": ("CoNLL-U", CONLLU),
    "conllu.txt": ("CoNLL-U", CONLLU),
    "mill.vrt": ("vertical text", VERTICAL),
    "vertical.xml": ("vertical text", VERTICAL),
    "texts.jsonl": ("JSONL", json.dumps({"text": SENTENCE, "meta": {"year": 1990}})),
    "doccano.jsonl": ("Doccano JSONL", json.dumps({"text": SENTENCE, "label": [[0, 4, "TIME"]]})),
    "prodigy.jsonl": (
        "Prodigy JSONL",
        json.dumps({"text": SENTENCE, "spans": [{"start": 15, "end": 18}], "accept": ["eyes"]}),
    ),
    "one-column.csv": ("table", f'Sentence\n"{SENTENCE}"\n'),
    "three.csv": ("table", f"Before;Node;After\n{LEFT};see;{RIGHT}\n"),
    "semicolons.txt": ("concordance", f"Before;Node;After\n{LEFT};see;{RIGHT}\n"),
    "commas.txt": ("concordance", f'Text,Sense\n"{SENTENCE}",eyes\n'),
    "antconc3.txt": ("concordance", f"1\t  {LEFT} \tsee {RIGHT} \tmill.txt\r\n"),
    "antconc4.txt": ("concordance", f"mill.txt\t{LEFT} \tsee \t{RIGHT}\n"),
    "antconc4.csv": (
        "AntConc concordance",
        'file,L3,L2,L1,R0,R1,R2,R3,R4,\nm,Then ,we ,didn\'t ,see ,the ,old ,"mill, ",sadly.,',
    ),
    "sketch.csv": (
        "Sketch Engine concordance",
        '\ufeff"corpus","mills"\n"query","see"\n"Reference","Left","KWIC","Right"\n'
        f'"mill","</s><s> {LEFT}","see","{RIGHT} </s>"\n',
    ),
    "cqpweb.txt": (
        "CQPweb concordance",
        f"Number of hit\tText ID\tConcordance line\n1\tmill\t{LEFT} <<< see >>> {RIGHT}\n",
    ),
    "cqpweb-prose.txt": (
        "concordance",
        f"Order of columns:\n1. Number\n2. Text\n\n1\tmill\t{LEFT}\tsee\t{RIGHT}\t1990\n",
    ),
}


def documents(path, **reading):
    return [d for source in list_sources(path) for d in read_documents(source, Reading(**reading))]


def lines(path, **reading):
    return [line for document in documents(path, **reading) for line in find_lines(document, SEE)]


def write(path, contents):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(contents if isinstance(contents, bytes) else contents.encode())
    return path


def zipped(members):
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, contents in members.items():
            archive.writestr(name, contents)
    return data.getvalue()


@pytest.mark.parametrize("name", SAMPLES)
def test_every_format_gives_the_same_line_loose_or_packed(tmp_path, name):
    format, contents = SAMPLES[name]
    path = write(tmp_path / name, contents)
    assert recognise(list_sources(path)[0], Reading()).name == format
    (line,) = lines(path)
    assert (line.text, line.target) == (SENTENCE, "see")
    assert documents(path)[0].text[line.start : line.end] == "see"
    assert lines(write(tmp_path / f"{name}.gz", gzip.compress(contents.encode()))) == [line]
    assert lines(write(tmp_path / "all.zip", zipped({f"corpus/{name}": contents}))) == [line]


@pytest.mark.parametrize("name", SAMPLES)
def test_a_damaged_file_is_read_or_refused_with_a_message(tmp_path, name):
    chance, whole = random.Random(name), SAMPLES[name][1].encode()
    debris = [
        b"",
        b"\t",
        b"\n",
        b"\r",
        b'"',
        b"<",
        b">",
        b"&",
        b"\0",
        b"\xff",
        b"[",
        b"-1",
        b"9" * 30,
    ]
    for _ in range(150):
        data = bytearray(whole)
        for _ in range(chance.randint(1, 4)):
            start = chance.randrange(len(data) + 1)
            data[start : start + chance.choice([0, 1, 5, 999])] = chance.choice(debris)
        try:
            found = documents(write(tmp_path / name, bytes(data)))
        except SenseTaggerError as error:
            assert name in str(error)
            continue
        for document in found:
            for line in find_lines(document, SEE):
                assert document.text[line.start : line.end].lower() in SEE.forms


def test_bnc_metadata_notes_and_genre(tmp_path):
    noted = bnc_text().replace("</p>", "</p><note><s><w>See </w><w>A &amp; B</w></s></note>")
    members = {"BNC/Texts/A/A0/A00.xml": noted, "BNC/Texts/A/A0/A01.xml": bnc_text("NEWS", "A01")}
    path = write(tmp_path / "bnc.zip", zipped(members | {"BNC/Doc/guide.html": "<p>See here"}))
    assert [document.key for document in documents(path)] == ["A00", "A01"]
    (document,) = documents(path, genre="ACPROSE")
    assert document.licensed and document.text == f"{SENTENCE}\n\nSee A & B"
    assert document.meta == {
        "title": "Mills & ponds",
        "author": "Anon",
        "year": "1990",
        "genre": "ACPROSE",
    }
    assert [line.in_note for line in find_lines(document, SEE)] == [False, True]
    with pytest.raises(SenseTaggerError, match="cut short"):
        documents(write(tmp_path / "short.xml", noted[:-40]))


def test_a_note_does_not_interrupt_its_sentence(tmp_path):
    tei = f"<TEI><teiHeader/><text><p>{LEFT} see<note>See p. 3.</note> {RIGHT}</p></text></TEI>"
    body, note = lines(write(tmp_path / "noted.xml", tei))
    assert body.text.startswith(SENTENCE) and not body.in_note and note.in_note


def test_word_documents(tmp_path):
    def part(runs):
        return f'<w:document xmlns:w="urn:w">\n<w:p>\n{runs}</w:p></w:document>'

    body = f"<w:t>{LEFT} s</w:t>\n<w:del><w:t>aw</w:t></w:del><w:ins><w:t>ee {RIGHT}</w:t></w:ins>"
    parts = {"word/document.xml": part(body), "word/footnotes.xml": part("<w:t>See p. 3.</w:t>")}
    body, note = lines(write(tmp_path / "paper.docx", zipped(parts)))
    assert body.text == f"{SENTENCE}\nSee p. 3." and note.in_note


def test_pdf_loses_running_heads_and_mends_broken_words(tmp_path):
    from matplotlib.backends.backend_pdf import PdfPages
    from matplotlib.figure import Figure

    pages = [("It is hard", "to go on see-"), ("ing the mill", "by night"), ("or by", "day")]
    with PdfPages(tmp_path / "paper.pdf", metadata={"Title": "Mills"}) as pdf:
        for number, rows in enumerate(pages, 1):
            figure = Figure()
            for place, row in enumerate(("On seeing", *rows, str(number))):
                figure.text(0.1, 0.9 - place / 10, row)
            pdf.savefig(figure)
    (line,) = lines(tmp_path / "paper.pdf")
    assert line.text == "It is hard to go on seeing the mill by night or by day"
    assert documents(tmp_path / "paper.pdf")[0].meta == {"title": "Mills"}


@pytest.mark.parametrize(
    "name", ["a.pdf", "a.docx", "a.xlsx", "a.zip", "a.txt.gz", "a.xml", "a.doc"]
)
def test_an_unreadable_file_is_named(tmp_path, name):
    with pytest.raises(SenseTaggerError, match=name):
        documents(write(tmp_path / name, "no such format"))


@pytest.mark.parametrize(
    "text", ["\tI see\n\t\tthe mill\n", "0:01\tAnn\tI see the mill\n0:04\tBo\tYes it is old\n" * 9]
)
def test_tabs_alone_do_not_make_a_concordance(tmp_path, text):
    assert documents(write(tmp_path / "talk.txt", text))[0].text == text


@pytest.mark.parametrize(
    "text",
    [
        "We went to the mill, however, to see the old wheel.\n" * 9,
        "Text, context and sense\nWe see the mill, and it is old.\nSo it is, I see it now.\n",
        "It cost us 1,200,000 pounds to see it.\nThat was dear, said he, and left.\n",
    ],
)
def test_commas_alone_do_not_make_a_concordance(tmp_path, text):
    assert documents(write(tmp_path / "talk.txt", text))[0].text == text


@pytest.mark.parametrize("sign", ",;")
def test_a_bare_concordance_in_a_text_file_may_have_commas_or_semicolons(tmp_path, sign):
    rows = [f"{n}.txt{sign}when you come you will{sign}see{sign}what I have seen" for n in range(4)]
    found = lines(write(tmp_path / "kwic.txt", "\n".join(rows)))
    assert [(line.doc, line.target) for line in found] == [(f"{n}.txt", "see") for n in range(4)]


def test_a_hit_is_not_taken_for_the_name_of_a_column(tmp_path):
    rows = "".join(f"a.txt\tit was high \ttime \tto go {where}\n" for where in ("up", "in", "on"))
    assert [d.targets for d in documents(write(tmp_path / "kwic.txt", rows))] == [((12, 16),)] * 3


def test_a_row_keeps_its_id_wherever_it_stands(tmp_path):
    rows = ["I see it", "You saw it", "I see it"]
    before = lines(write(tmp_path / "a.csv", "\n".join(["text", *rows])))
    after = lines(write(tmp_path / "b.csv", "\n".join(["text", "We saw more", *reversed(rows)])))
    assert len({line.id for line in before}) == 3
    assert {line.id for line in before} < {line.id for line in after}


def test_columns_whose_names_do_not_tell(tmp_path):
    path = write(tmp_path / "rows.csv", f"Nr;Satz;Notiz\n1;{SENTENCE};see here\n")
    with pytest.raises(SenseTaggerError, match="Nr, Satz, Notiz.*--columns"):
        documents(path)
    for columns in ("text=satz", "text=2"):
        (document,) = documents(path, columns=columns)
        assert (document.text, document.cells["Notiz"]) == (SENTENCE, "see here")


def test_a_folder_leaves_out_what_is_no_corpus(tmp_path, caplog):
    caplog.set_level("INFO", "sense_tagger")
    for name in ("a/one.txt", ".draft-1/two.txt", "~$three.docx", "README.md", "photo.png"):
        write(tmp_path / name, SENTENCE)
    write(tmp_path / "prices.csv", "id,price\n1,2\n")
    write(tmp_path / "metadata.csv", "doc;Author;Date\none;Anon;3 May 1850\n")
    # Windows lets only administrators and developers make a link.
    if os.name != "nt":
        (tmp_path / "a" / "loop").symlink_to(tmp_path)
    (document,) = documents(tmp_path)
    assert (document.key, document.meta["author"], document.meta["year"]) == (
        "a/one.txt",
        "Anon",
        "1850",
    )
    assert all(name in caplog.text for name in ("README.md", "photo.png", "prices.csv"))
    before = survey(tmp_path)[0][0].signature
    write(tmp_path / "metadata.csv", "doc,author\none.txt,Other\n")
    assert survey(tmp_path)[0][0].signature != before


def test_entities_and_archive_paths_reach_nothing_outside(tmp_path):
    outside = write(tmp_path / "outside.txt", "I saw a private note")
    entity = f'<!DOCTYPE p [<!ENTITY e SYSTEM "{outside.as_uri()}">]><p>&e;</p>'
    growing = "".join(f'<!ENTITY e{n} "{f"&e{n - 1};" * 10}">' for n in range(1, 12))
    swelling = f'<!DOCTYPE p [<!ENTITY e0 "see">{growing}]><p>&e11;</p>'
    for xml in (entity, swelling, "<p>" * 300 + "</p>" * 300):
        with pytest.raises(SenseTaggerError, match="cannot be read as XML"):
            documents(write(tmp_path / "in" / "a.xml", xml))
    with pytest.raises(SenseTaggerError, match="too deeply"):
        documents(write(tmp_path / "in" / "a.html", "<div>" * 5000 + "I see"))
    archive = write(
        tmp_path / "in" / "a.zip", zipped({"../outside.txt": "I see", "b.txt": "I see"})
    )
    assert {document.text for document in documents(archive)} == {"I see"}
    assert outside.read_text() == "I saw a private note"


def test_a_file_that_unpacks_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "FILE_BYTES", limits.MB)
    large = b"see " * limits.MB
    packings = {"a.txt": large, "a.txt.gz": gzip.compress(large), "a.zip": zipped({"a.txt": large})}
    for name, data in packings.items():
        with pytest.raises(SenseTaggerError, match="limit of 1 MB"):
            documents(write(tmp_path / name, data))


def test_the_index_imports_no_heavy_library():
    check = (
        "import sys, sense_tagger.workspace.index\n"
        "assert not {'lxml', 'openpyxl', 'pandas', 'pypdf', 'spacy'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", check], check=True)


@pytest.mark.parametrize(
    ("path", "count"),
    [
        ("antconc/antconc3-kwic.txt", 418),
        ("antconc/antconc4-kwic.txt", 345),
        # Its 387 lines under the header are 346 rows, since some cells hold line breaks.
        ("antconc/antconc4-kwic-table.csv", 346),
        ("sketchengine", 1749),
        ("cqpweb", 669),
        ("doccano", 35),
        ("prodigy", 30),
        ("bnc", 4),
        ("sep", 2),
        ("tei", 1),
    ],
)
def test_real_samples(shared_data, path, count):
    assert len(documents(shared_data / "formats" / path)) == count


def test_one_real_text_has_the_same_ids_in_two_formats(shared_data):
    vertical, conllu = (lines(shared_data / "formats" / name) for name in ("vertical", "conllu"))
    assert [line.id for line in vertical] == [line.id for line in conllu] != []

"""Files that are not plain prose are read properly or refused."""

import unicodedata

import pytest
from test_formats import documents, lines, write, zipped

from sense_tagger.errors import SenseTaggerError

CHAT = (
    "@UTF8\n@Begin\n@Participants:\tCHI Child\n*CHI:\t<I see> [/] I see &-um the\n\tmill +...\n"
    "%mor:\tpro|I v|see det|the n|mill +...\n%com:\tshe sees it\n*CHI:\toh . \x151_9\x15\n@End\n"
)
SRT = "1\n00:00:01,000 --> 00:00:02,000\n- <i>I see</i>\n\n2\n00:00:02,000 --> 00:00:03,000\n"
VTT = (
    "WEBVTT\n\nNOTE see me\n\n00:01.000 --> 00:02.000 line:0\n<v Ann>I<00:00:01.500><c> see</c>"
    "\n\nNOTE seen\n\nsecond\n00:02.000 --> 00:03.000\nI see\n[door slams] the mill.\n"
)
PAGE = (
    '<PcGts xmlns="urn:page"><Page><TextRegion id="a"><TextLine><Word><TextEquiv><Unicode>On'
    "</Unicode></TextEquiv></Word><TextEquiv><Unicode>On see¬</Unicode></TextEquiv></TextLine>"
    "<TextLine><TextEquiv><Unicode>ing it</Unicode></TextEquiv></TextLine>"
    "<TextEquiv><Unicode>On see¬ ing it</Unicode></TextEquiv></TextRegion></Page></PcGts>"
)


def epub(**more):
    package = (
        '<package xmlns="urn:opf" xmlns:dc="urn:dc"><metadata><dc:title>Mills</dc:title></metadata>'
        '<manifest><item id="b" href="b.xhtml" media-type="application/xhtml+xml"/>'
        '<item id="a" href="first%20one.xhtml" media-type="application/xhtml+xml"/>'
        '<item id="n" href="n.xhtml" media-type="application/xhtml+xml" properties="nav"/>'
        '</manifest><spine><itemref idref="n"/><itemref idref="a"/><itemref idref="b"/></spine>'
        "</package>"
    )
    return zipped(
        {
            "META-INF/container.xml": '<container><rootfile full-path="x/book.opf"/></container>',
            "x/book.opf": package,
            "x/n.xhtml": "<p>On seeing</p>",
            "x/b.xhtml": "<p>It was old.</p>",
            "x/first one.xhtml": '<html><head><title/><script src="a.js" /></head><body>'
            '<p>I see<a epub:type="noteref">1</a> the café.</p></body></html>',
            **more,
        }
    )


@pytest.mark.parametrize(
    ("name", "contents", "text"),
    [
        ("a.cha", CHAT, "I see the mill.\noh."),
        ("a.txt", CHAT.replace("\n", "\r\n"), "I see the mill.\noh."),
        ("a.srt", f"{SRT}the mill.\r\n", "I see the mill."),
        ("a.txt", f"{SRT}the mill.\r\n", "I see the mill."),
        ("a.cha", CHAT.replace("see &", "se:e ↑&").replace("↑&-um ", "↑"), "I see the mill.\noh."),
        ("a.srt", f"{SRT}- ANN: (SIGHS) the mill.\n", "I see the mill."),
        ("a.vtt", VTT, "I see the mill."),
        ("a.xml", PAGE, "On seeing it"),
        ("a.epub", epub(), "I see the café.\nIt was old."),
        ("a.txt", "0:01\tAnn\tI see the mill\n0:04\tBo\tYes\n", "I see the mill"),
        ("a.txt", "<!DOCTYPE html><title>See</title><p>I see it", "I see it"),
        ("a.xml", "<post><title>Mills</title><content>See it</content></post>", "Mills See it"),
    ],
    ids=lambda value: value if len(value) < 8 else "",
)
def test_the_words_alone_are_read(tmp_path, name, contents, text):
    assert [line.text for line in lines(write(tmp_path / name, contents))] == [text]


@pytest.mark.parametrize(
    ("name", "contents", "looks_like"),
    [
        ("a.sbv", "0:00:01.000,0:00:02.000\nI see\n\n" * 3, "time codes"),
        ("a.txt", "0:01\nI see\n0:04\nthe mill\n12:10\nyes\n", "time codes"),
        ("a.txt", "[00:01.000 --> 00:02.000] I see it\n" * 3, "time codes"),
        ("a.txt", "Ann Lee  0:03\nI see it.\n\nBo  1:05\nYes.\n", "time codes"),
        ("a.txt", "\\ref 1\n\\tx I saw it\n\\ge I see.PST it\n", "tiers"),
        ("a.txt", "*CHI:\tI see\n%mor:\tpro|I v|see\n" * 2, "tiers"),
        ("a.TextGrid", 'File type = "ooTextFile"\ntext = "I see"\n', "TextGrid"),
        ("a.mrg", "( (S (NP (PRP I))\n  (VP (VBP see) (NP (PRP it)))))\n" * 2, "parse trees"),
        ("a.txt", "Ann\t1990\tI see the mill\nBo\t1991\tYes it is old\n", "columns.*--columns"),
        ("a.txt", "1\tI see the mill.\n2\tIt is old.\n", "columns.*--columns"),
        ("a.txt", "so we came to    see    the mill\nand then we    saw    it go\n", "columns"),
        ("a.txt", "  12: we came to <see> the mill\n  40: then we <saw> it go\n", "concordance"),
        ("a.txt", "We PRP saw VBD it PRP go VB\n" * 2, "tags beside"),
        ("a.txt", "[('We', 'PRP'), ('saw', 'VBD'), ('it', 'PRP'), ('.', '.')]\n" * 2, "tags"),
        ("a.txt", "0000001 010 We 93 PPIS2\n0000001 020 saw 03 [VVD/99] NN1/1\n", "tags beside"),
        ("a.txt", "Displaying 1 of 1 matches:\nhen we saw it g\n", "concordance"),
        ("a.sub", "{1}{25}I see\n{26}{50}the mill\n", "time codes"),
        ("a.txt", '{"text": "I see"}\n', "JSON"),
        ("a.eaf", '<?xml version="1.0"?><ANNOTATION_DOCUMENT>see</ANNOTATION_DOCUMENT>', "ELAN"),
        ("a.xml", "<t><token><word>saw</word><lemma>see</lemma></token></t>", "lemmas"),
        ("a.xml", "<r><s><full>I see it</full><t>I</t><t>see</t><t>it</t></s></r>", "than once"),
    ],
)
def test_unknown_structure_is_refused_by_name(tmp_path, name, contents, looks_like):
    path = write(tmp_path / name, contents)
    with pytest.raises(SenseTaggerError, match=f"{name} looks like .*{looks_like}"):
        documents(path)
    assert name.endswith(".xml") or documents(path, plain=True)[0].text == contents


def test_a_locked_book_is_refused(tmp_path):
    lock = {"META-INF/encryption.xml": '<e><CipherReference URI="x/b.xhtml"/></e>'}
    with pytest.raises(SenseTaggerError, match="DRM"):
        documents(write(tmp_path / "a.epub", epub(**lock)))


@pytest.mark.parametrize(
    ("declared", "encoding", "text"),
    [
        *(("", encoding, "“I see” Zoë") for encoding in ("utf-8", "cp1252", "utf-16")),
        ("<meta charset=iso-8859-1>", "cp1252", "“I see” Zoë"),
        ("<meta charset=windows-1250>", "cp1250", "I see Łódź"),
        ("<meta charset=nonsense>", "cp1252", "I see Zoë"),
    ],
)
def test_a_page_in_any_charset(tmp_path, declared, encoding, text):
    path = write(tmp_path / "a.html", f"{declared}<p>{text}".encode(encoding))
    assert documents(path)[0].text == text


@pytest.mark.parametrize(
    ("form", "encoding"), [("NFC", "cp850"), ("NFD", "utf-8"), ("NFC", "utf-8")]
)
def test_an_accented_name_is_the_same_from_any_system(tmp_path, form, encoding):
    name, metadata = unicodedata.normalize(form, "Zoë.txt"), "doc,genre\nZoe\u0308.txt,novel\n"
    write(tmp_path / "in" / name, "I see")
    write(tmp_path / "in" / "metadata.csv", metadata)
    # Python would flag the name as UTF-8, which these systems do not.
    stand_in = "x" * len(name.encode(encoding))
    archive = zipped({stand_in: "I see", "metadata.csv": metadata})
    write(tmp_path / "a.zip", archive.replace(stand_in.encode(), name.encode(encoding)))
    for path in ("in", "a.zip"):
        assert [(d.key, d.meta) for d in documents(tmp_path / path)] == [
            ("Zoë.txt", {"genre": "novel"})
        ]


def test_a_word_document_names_its_own_parts(tmp_path):
    def links(kind, target):
        return (
            f'<Relationships><Relationship Type="urn:a/{kind}" Target="{target}"/></Relationships>'
        )

    parts = {
        "_rels/.rels": links("officeDocument", "/text/main.xml"),
        "text/_rels/main.xml.rels": links("footnotes", "../notes.xml"),
        "text/main.xml": "<document><p><t>I see</t></p></document>",
        "notes.xml": "<footnotes><p><t>See p. 3</t></p></footnotes>",
    }
    assert [x.in_note for x in lines(write(tmp_path / "a.docx", zipped(parts)))] == [False, True]


def test_metadata_loses_its_control_characters(tmp_path):
    write(tmp_path / "a.txt", "I see")
    write(tmp_path / "metadata.csv", "doc,gen\x07re\na.txt,no\x1b[2Jvel\x9b\n")
    assert documents(tmp_path)[0].meta == {"gen re": "no [2Jvel"}


@pytest.mark.parametrize(
    ("name", "hits"),
    [
        *(("long-s.txt", 8), ("ocr-hyphens.txt", 1), ("illegible-gap.xml", 2), ("bnc2014", 2)),
        *(("tagged-words.txt", 8), ("coca-columns.txt", 8), ("coca-text.txt", 8)),
        *(("senseval.xml", 8), ("transcript.cha", 3), ("subtitles.srt", 2), ("page.xml", 2)),
        *(("cqpweb-marked.txt", 8), ("sketch-engine.txt", 8), ("sketch-engine.xml", 8)),
        *(("voyant.txt", 3), ("quanteda.csv", 8), ("durel-uses.csv", 3), ("r-row-names.tsv", 8)),
        *(("excel-unicode.txt", 8), ("mixed-encodings", 3), ("made-on-a-mac.zip", 1)),
        *(("word-online.docx", 1), ("owner-password.pdf", 1)),
    ],
)
def test_awkward_samples(shared_data, name, hits):
    assert len(lines(shared_data / "awkward" / name)) == hits

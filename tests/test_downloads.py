"""Concordancers' downloads in each of their settings, and tables from other programs."""

import pytest
from test_formats import documents, lines, write

from sense_tagger.corpus.columns import find_layout, header_names
from sense_tagger.corpus.rows import read_rows
from sense_tagger.errors import SenseTaggerError
from sense_tagger.tables.table import parse_table

HITS = [
    ("a.txt", "I see , then , that we", "saw", "what you see , and no more"),
    ("b.txt", "and so , in time , she", "sees", "it , as we saw it then"),
    ("b.txt", "but he , poor man , had", "seen", "nothing , or so I saw it"),
]
LINK = "\thttp://localhost/c\t10\t10"


def download(top, pattern):
    def tagged(text):
        return " ".join(f"{word}_XX" for word in text.split())

    return top + "".join(
        pattern.format(n=n, doc=doc, l=left, h=hit, r=right, tl=tagged(left), tr=tagged(right))
        + "\r\n"
        for n, (doc, left, hit, right) in enumerate(HITS, 1)
    )


DOWNLOADS = {
    "AntConc 3": ("", "{n}\t{l} \t{h} {r}\t{doc}\t0\t{n}"),
    "AntConc 3 without numbers": ("", "{l} \t{h} {r}\t{doc}"),
    "AntConc 3 with a delimiter": ("", "{n}\t{l}\t{h}\t{r}\t{doc}"),
    "AntConc 3 on tagged text": ("", "{n}\t{tl} \t{h}_VV {tr}\t{doc}"),
    "AntConc 4": ("File\tLeft Context\tHit\tRight Context\n", "{doc}\t{l}\t{h}\t{r}"),
    "AntConc 4 on tagged text": ("", "{doc}\t{tl}\t{h}_VV\t{tr}"),
    "CQPweb": ("", "{n}\t{doc}\t{l}\t<<< {h} >>>\t{r}\t{tl}\t<<< {h}_VV >>>\t{tr}" + LINK),
    "CQPweb in one piece": ("Your query\n\n", "{n}\t{doc}\t{l} <<< {h} >>> {r}" + LINK),
    "CQPweb unmarked": ("Number of hit\tText ID\tConcordance line\n", "{n}\t{doc}\t{l} {h} {r}"),
    "CQPweb unmarked and bare": ("", "{n}\t{doc}\t{l} {h} {r}\t{tl} {h}_VV {tr}" + LINK),
    "CQPweb with tags only": (
        "Text ID\tTagged context before\tTagged query item\tTagged context after\n",
        "{doc}\t{tl}\t{h}_VV\t{tr}",
    ),
    "Sketch Engine": ("# Corpus: mills\n# Hits: 3\n\n", "{doc}\t<s> {l} < {h} > {r} </s>"),
    "Sketch Engine with numbers": ("", "{n}\t{doc}\t{l}\t< {h} >\t{r}"),
    "Sketch Engine by sentence": (
        '"corpus","mills"\n"Reference","Sentence"\n',
        '"{doc}","<s> {l} <coll>{h}</coll> {r} </s>"',
    ),
    "Sketch Engine with the hit's tag": (
        "Reference,Left,KWIC,Right\n",
        '{doc},"</p><p>{l}",{h}/VVD/see,"{r}"',
    ),
    "Voyant": ("Document\tLeft\tTerm\tRight\n", "{doc}\t{l}\t{h}\t{r}"),
    "quanteda": ('"docname" "pre" "keyword" "post"\n', '"{n}" "{doc}" "{l}" "{h}" "{r}"'),
    "bars": ("", "{doc} | {l} | {h} | {r}"),
}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("setting", DOWNLOADS)
def test_a_row_is_one_hit_in_its_context(tmp_path, setting, encoding):
    path = write(tmp_path / "hits.txt", download(*DOWNLOADS[setting]).encode(encoding))
    assert [(x.doc, x.left.strip(), x.target, x.right.strip()) for x in lines(path)] == HITS
    assert all(document.licensed for document in documents(path))
    assert not any(document.licensed for document in documents(path, free=True))


@pytest.mark.parametrize(
    ("name", "contents"),
    [
        ("a.txt", download("# Corpus: mills\n", "{l} < {h} > {r}")),
        ("a.txt", download("", "{l} <<<{h}>>> {r}")),
        ("a.csv", download("a,b,c\n", '"{l}",{h},"{r}"').replace("a,b,c\n", "")),
        (
            "a.xml",
            download(
                "<concordance><lines>",
                '<line refs="{doc}"><left>{l}</left><kwic>{h}</kwic><right>{r}</right></line>',
            )
            + "</lines></concordance>",
        ),
    ],
    ids=["angles", "marks", "bare", "XML"],
)
def test_downloads_without_a_column_for_the_document(tmp_path, name, contents):
    found = lines(write(tmp_path / name, contents))
    assert [(x.left.strip(), x.target, x.right.strip()) for x in found] == [h[1:] for h in HITS]


def test_lines_whose_hit_cannot_be_told_are_refused(tmp_path):
    rows = "Number of hit\tText ID\tConcordance line\n1\ta\tI see what you saw\n2\tb\tSee it\n"
    with pytest.raises(SenseTaggerError, match="CQPweb.*--columns text=3"):
        documents(path := write(tmp_path / "a.txt", rows))
    assert len(lines(path, columns="text=3")) == 3


def test_a_download_from_the_bnc_is_never_free(tmp_path):
    top = '"corpus","preloaded/bnc2_tt21"\n"Reference","Left","KWIC","Right"\n'
    path = write(tmp_path / "a.csv", download(top, '{doc},"{l}",{h},"{r}"'))
    assert [document.licensed for document in documents(path, free=True)] == [True] * 3


def rows_of(text, name="a.tsv"):
    table = parse_table(text.encode(), name, header=header_names(None))
    return list(read_rows(find_layout(table), each_answer=True))


@pytest.mark.parametrize("cell", ["15:18", "15-18", "(15, 18)", "[15, 18]", "15:18:00"])
@pytest.mark.parametrize("column", ["indexes_target_token", "span", "start"])
def test_offsets_in_one_cell(column, cell):
    (row,) = rows_of(f"context\t{column}\nI see what you saw\t{cell}\n")
    assert row.document.targets == ((15, 18),)


def test_offsets_into_tagged_text():
    (row,) = rows_of("text\tstart\tend\nI_PP see_VV we_PP saw_VVD it_PP\t18\t21\n")
    assert (row.document.text, row.document.targets) == ("I see we saw it", ((9, 12),))


@pytest.mark.parametrize(
    ("cell", "sense", "targets"),
    [
        ('[{"start": 2, "end": 5, "text": "see", "labels": ["eyes"]}]', "eyes", ((2, 5),)),
        ('{"choices": ["eyes", "meet"]}', "eyes|meet", None),
        ("['eyes']", "eyes", None),
        ("[[2, 5, 'eyes']]", "eyes", ((2, 5),)),
        *((missing, "", None) for missing in ("[]", "NA", "NaN", "#N/A", "<NA>", "NULL")),
    ],
)
def test_a_sense_is_never_a_missing_value_or_json(cell, sense, targets):
    (row,) = rows_of(f"text\tlabel\nI see it\t{cell}\n")
    assert (row["sense"], row.document.targets) == (sense, targets)


def test_an_older_export_of_doccano():
    (row,) = rows_of('{"id": 1, "data": "😀 I see it", "label": [[5, 8, "eyes"]]}', "a.jsonl")
    assert (row["sense"], row.document.targets) == ("eyes", ((4, 7),))

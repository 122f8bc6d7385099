import pytest
from test_formats import documents, lines, write, zipped

PLAIN = "Then we saw the old mill, sadly. I see it now."
TOKENS = [
    *(("Then", "then", "RB"), ("we", "we", "PRP"), ("saw", "see", "VBD"), ("the", "the", "DT")),
    *(("old", "old", "JJ"), ("mill", "mill", "NN"), (",", ",", ","), ("sadly", "sadly", "RB")),
    *((".", ".", "."), ("I", "I", "PRP"), ("see", "see", "VBP"), ("it", "it", "PRP")),
    *(("now", "now", "RB"), (".", ".", ".")),
]


def tokens(pattern, between):
    return between.join(
        pattern.format(word=word, lemma=lemma, tag=tag, low=tag.lower(), n=n)
        for n, (word, lemma, tag) in enumerate(TOKENS, 1)
    )


@pytest.mark.parametrize(
    "pattern",
    [
        *(f"{{word}}{mark}{{tag}}" for mark in "_/|\\#^-+:"),
        *("{word}/{low}", "{word}_{tag}_{lemma}", "{word}|{lemma}|{tag}", "{tag}_{word}"),
        *("{low}/{word}", "{lemma}|{word}|{tag}", "{word}/{lemma}_{tag}", "{word}__{tag}"),
        *("{word}::{tag}", "{word}_<{tag}>"),
        *("{word}<{tag}>", "{word}[{tag}]", "<w {tag}>{word}", '<w pos="{tag}">{word}</w>'),
    ],
)
@pytest.mark.parametrize("between", [" ", "\r\n"])
def test_tags_joined_to_words_are_taken_off(tmp_path, pattern, between):
    (document,) = documents(write(tmp_path / "a.txt", tokens(pattern, between)))
    assert document.text == PLAIN


def test_a_word_keeps_a_mark_of_its_own(tmp_path):
    tagged = "<s> I/PRP see/VBP [ 1/2/CD and/or/CC ] -LRB-/-LRB- more/JJR -RRB-/-RRB- </s>"
    assert documents(write(tmp_path / "a.txt", tagged))[0].text == "I see 1/2 and/or (more)"


@pytest.mark.parametrize(
    "text",
    [
        "_I_ _see_ _it_ now",
        "<b>I</b> see <img src=a.png> it",
        "See http://a.example/b/c and/or http://d.example/e",
        "well-known far-seeing men see",
        "I see that a < b and c > d.\nSo it is.\n",
        "<ann@a.example> wrote that she saw it.\nSo she did.\nIt was old.\n",
        "I saw it\nWe see it\nThey saw it\nYou see it\n",
        "ANN:\tI see the mill.\nBO:\tYes, it is old.\nANN:\tVery.\n",
        "1.\tI see the mill.\n2.\tIt is old.\n3.\tIt is grey.\n",
        "".join(f"1:{n} And he saw that it was good.\n" for n in range(10, 30)),
        "see and/or saw/seen",
        "<https://a.example/b>\n\nI see it, if a<b and c>d.\n",
        "<The Mill>\n\nI see it.\n",
        "<ann> I see the mill.\n<bo> Yes, it is old.\n<ann> Very.\n",
        "ANN\tI see the mill.\nOld Bo\tYes, it is old.\nS1\tVery.\n",
        "1\tAnn:\tI see the mill.\n2\tBo:\tYes, it is old.\n3\tAnn:\tVery.\n",
        "(1)\ta.\tI see the mill.\n\tb.\tIt is old.\n(2)\ta.\tVery.\n",
        "".join(f"1 Mills 2:{n}\tAnd he saw that it was old.\n" for n in range(10, 14)),
        "I see it.   It is old.   It is grey.\nWe go.   They stay here.   So be it.\n",
        "I see that mills grew fewer as the years went by.\nYear\tN\n1890\t7\n1900\t4\n",
        "I can see it\nI have seen it\nI will see them\nI did see her\n",
        "ANN: We see it.\nBO: She saw it.\nCY: They do not.\n",
        "The BBC and ITV saw NATO go.\nSo did we, in the end.\n",
        "We met at\n10:30 and saw the mill.\nIt was old.\nWe left at noon.\n",
    ],
)
def test_prose_that_only_looks_annotated_stays_as_it_is(tmp_path, text):
    assert documents(write(tmp_path / "a.txt", text))[0].text == text


@pytest.mark.parametrize(
    ("name", "header", "pattern"),
    [
        *((name, "", "{word}\t{lemma}\t{low}") for name in ("a.txt", "a.tsv", "a.wlp", "a.conll")),
        ("a.txt", "", "{word}\t{tag}"),
        ("a.txt", "-DOCSTART- -X- O\n\n", "{word} {tag} O"),
        ("a.txt", "", "{tag}\t{word}"),
        ("a.txt", "", "{low}\t{word}\t{lemma}"),
        ("a.vrt", "", "{tag}\t{lemma}\t{word}"),
        ("a.tsv", "#T_SP=pos|value\n", "1-{n}\t{word}\t{tag}"),
        ("a.csv", "sentence,token,upos\n", f'"{PLAIN}","{{word}}","{{tag}}"'),
        ("a.txt", "", "4001\t{n}\t{word}\t{lemma}\t{low}"),
        ("a.conll", "#begin document (mill)\n", "bc/mill  0  {n}  {word}  {tag}"),
        ("a.vrt", "<s>\n", "{n}\t{word}\t{tag}"),
        ("a.vrt", "<s>\n", "{word}_{tag}"),
        ("a.csv", "doc_id,token_id,token,lemma,pos\n", 'mill,{n},"{word}","{lemma}","{tag}"'),
        ("a.tsv", '"lemma"\t"word"\t"pos"\n', '"{n}"\t"{lemma}"\t"{word}"\t"{tag}"'),
    ],
)
def test_a_token_on_each_line_under_any_extension(tmp_path, name, header, pattern):
    write(tmp_path / "in" / name, header + tokens(pattern, "\r\n"))
    for path in (tmp_path / "in", tmp_path / "in" / name):
        assert [document.text for document in documents(path)] == [PLAIN]


@pytest.mark.parametrize(
    "contents",
    [
        "@@11 <h> Mills <p> We saw @ @ @ @ @ it .\n@@12 @!ANN I see .\n",
        '<doc id="11" year=1990>\nMills\n\nWe <i>saw</i></p> it.\n</doc>\n'
        '<doc id="12">\nI see.</doc>',
        "@@11\t\t\nMills\tmill\tnn2\n<p>\t<p>\tnull\nWe\twe\tp\nsaw\tsee\tv\n@\t@\tii\n@\t@\tii\n"
        "@\t@\tii\nit\tit\tp\n.\t.\ty\n@@12\t\t\nI\ti\tp\nsee\tsee\tv\n.\t.\ty\n",
    ],
)
def test_markup_divides_documents_and_is_no_text(tmp_path, contents):
    found = {d.key: d.text for d in documents(write(tmp_path / "a.txt", contents))}
    assert found == {"11": "Mills\n\nWe saw\n\nit.", "12": "I see."}


@pytest.mark.parametrize("header", ["<Age: 20>", "<ID=7>", "<A Lee>", "<front></front>"])
def test_a_header_in_angle_brackets_is_no_text(tmp_path, header):
    assert documents(write(tmp_path / "a.txt", f"{header}\n{PLAIN}\n"))[0].text == PLAIN


def test_the_markup_of_a_spoken_corpus(tmp_path):
    contents = "<I><$A> <#> I see <,> the <[> mill </[> <&> sees it </&>\n<$B> <#> Yes </I>\n"
    assert documents(write(tmp_path / "a.txt", contents))[0].text == "I see the mill\n\nYes"


@pytest.mark.parametrize(
    ("plain", "tagged", "between"),
    [
        ("untagged/a.txt", "tagged/a-tgd.txt", " "),
        ("text_news.txt", "wlp_news.txt", " "),
        ("a.txt", "a.vrt", "\n"),
        ("a/mill.txt", "claws/mill.txt", " "),
    ],
)
def test_one_text_in_two_forms_is_read_once(tmp_path, plain, tagged, between):
    write(tmp_path / plain, PLAIN)
    write(tmp_path / tagged, tokens("{word}_{tag}", between))
    assert [line.doc for line in lines(tmp_path)] == [plain] * 2
    write(tmp_path / plain, "Another text, in which nobody sees a mill at all.")
    assert len(lines(tmp_path)) == 3


def test_two_copies_in_one_form_are_both_read(tmp_path):
    for folder in ("1990", "1991"):
        write(tmp_path / folder / "a.txt", PLAIN)
    assert len(documents(tmp_path)) == 2


def test_senseval_marks_one_target_in_its_context(tmp_path):
    xml = (
        '<corpus><lexelt><instance id="a"><answer senseid="eyes"/>\n<context>I see that we '
        '<head><wf pos="V">saw</wf></head> it</context></instance></lexelt></corpus>'
    )
    (line,) = lines(write(tmp_path / "a.xml", xml))
    assert (line.left, line.target, line.right) == ("I see that we ", "saw", " it")


def test_tags_are_taken_off_in_xml_and_word(tmp_path):
    tagged = tokens("{word}_{tag}", " ")
    body = zipped({"word/document.xml": f"<document><p><t>{tagged}</t></p></document>"})
    for name, contents in (("a.xml", f"<text><s>{tagged}</s></text>"), ("a.docx", body)):
        assert documents(write(tmp_path / name, contents))[0].text == PLAIN

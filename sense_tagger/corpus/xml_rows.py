"""XML that is a table of hits: Sketch Engine's download, and Senseval's lexical samples."""

from collections.abc import Iterator, Sequence

from sense_tagger.corpus.markup import Element, parse_xml, tag_of, text_of
from sense_tagger.corpus.source_file import Reading, Source
from sense_tagger.corpus.table_corpus import table_documents
from sense_tagger.lines import Document
from sense_tagger.tables import limits
from sense_tagger.tables.table import Row, Table


def read_xml_concordance(source: Source, reading: Reading) -> Iterator[Document]:
    root = parse_xml(source.read_bytes(), source)
    records = [
        {**line.attrib, **{tag_of(part): _marked(part, "coll", "kwic") for part in line}}
        for line in root.iter("{*}line")
    ]
    titles = " ".join(text_of(corpus) for corpus in root.iter("{*}corpus"))
    yield from table_documents(_table(records, source, titles), source, reading, concordancer=True)


def read_senseval(source: Source, reading: Reading) -> Iterator[Document]:
    records = [
        {
            "id": instance.get("id", ""),
            "text": _marked(context, "head"),
            "sense": "|".join(answer.get("senseid", "") for answer in instance.iterfind("answer")),
        }
        for instance in parse_xml(source.read_bytes(), source).iter("instance")
        for context in instance.iterfind("context")
    ]
    yield from table_documents(_table(records, source), source, reading)


def _marked(passage: Element, *tags: str) -> str:
    for target in list(passage.iterdescendants(*tags)):
        word, tail = text_of(target), target.tail
        target.clear()
        target.text, target.tail = f"<<<{word}>>>", tail
    return text_of(passage)


def _table(records: Sequence[dict[str, str]], source: Source, titles: str = "") -> Table:
    header = tuple(dict.fromkeys(name for record in records for name in record))
    limits.check_table(source, len(records), len(header))
    rows = [
        Row(number, tuple(record.get(name, "") for name in header))
        for number, record in enumerate(records, 1)
    ]
    return Table(str(source), header, rows, titles)

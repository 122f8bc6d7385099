"""Go back to a corpus's files for more of the text round some lines."""

import json
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress

from sense_tagger.corpus.formats import read_documents
from sense_tagger.corpus.sources import survey
from sense_tagger.corpus.surroundings import widen_lines
from sense_tagger.errors import SenseTaggerError
from sense_tagger.lines import Line
from sense_tagger.workspace.dataset import Dataset

# A larger file would hold up every round for as long as it takes to read.
_LARGEST_FILE_BYTES = 50_000_000


def widened(dataset: Dataset, lines: Sequence[Line]) -> list[Line]:
    """A line whose file is gone, changed or too large stays as it is."""
    corpus, by_id = dataset.corpus, {line.id: line for line in lines}
    if not corpus.path or not corpus.path.exists():
        return list(lines)
    by_file = defaultdict(list)
    for identifier, file in dataset.select(
        "SELECT id, file FROM lines WHERE corpus = ? AND word = ? AND id IN "
        "(SELECT value FROM json_each(?))",
        json.dumps(list(by_id)),
    ):
        by_file[file].append(by_id[identifier])
    for source in survey(corpus.path)[0]:
        with suppress(SenseTaggerError, OSError):
            if source.key in by_file and source.size() <= _LARGEST_FILE_BYTES:
                by_id |= widen_lines(by_file[source.key], read_documents(source, corpus.reading))
    return [by_id[line.id] for line in lines]

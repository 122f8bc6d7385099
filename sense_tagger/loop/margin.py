"""Draw the blind lines that would bring an estimate within a margin."""

from collections.abc import Iterator

from sense_tagger.loop.evidence import read_sheet
from sense_tagger.model.tagger import Tagger
from sense_tagger.progress import log
from sense_tagger.statistics.shares.findings import blind_lines_needed
from sense_tagger.statistics.shares.parts import Query, choose
from sense_tagger.statistics.shares.questions import Tallier, questions_for
from sense_tagger.statistics.shares.sheet import Standing
from sense_tagger.words import Word
from sense_tagger.workspace.corpora import Corpus
from sense_tagger.workspace.store import Workspace


def draws_for_margin(
    workspace: Workspace, corpus: Corpus, word: Word, tagger: Tagger | None, query: Query
) -> Iterator[tuple[int, set[str]]]:
    """For the corpus or each part: how many lines to draw beyond those waiting, and from which."""
    sheet = read_sheet(workspace, corpus, word, tagger)
    groups, (parts, _) = questions_for(word, {}).groups, choose(sheet, query)
    for part in (part for part in parts[1:] or parts if part.rows):
        about = f"'{word.name}' in {part.value or sheet.corpus}"
        needed = blind_lines_needed(Tallier(part.rows, sheet.is_sample), groups, query.margin)
        waiting = sum(row.standing in (Standing.WAITING, Standing.SKIPPED) for row in part.rows)
        if needed is None:
            log.info("%s has too few lines for ±%g points, so none was drawn.", about, query.margin)
            continue
        log.info(
            "%s needs about %d more blind lines for ±%g points; %d were drawn already.",
            about,
            needed,
            query.margin,
            waiting,
        )
        yield max(needed - waiting, 0), {row.id for row in part.rows}

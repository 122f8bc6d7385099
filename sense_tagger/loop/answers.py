"""Give lines their answers, as `ngrams`, `plot` and `report` show them."""

from collections.abc import Mapping, Sequence

from sense_tagger.lines import MODEL, Line
from sense_tagger.model.tagger import Tagger
from sense_tagger.report.uses import NO_ANSWER, CorpusUses, Shown, Use, make_use, without_folders
from sense_tagger.words import Word
from sense_tagger.workspace.corpora import Corpus
from sense_tagger.workspace.index import corpus_size, read_summaries
from sense_tagger.workspace.labels import read_labelling
from sense_tagger.workspace.store import Workspace


def read_uses(
    workspace: Workspace,
    corpus: Corpus,
    word: Word,
    lines: Sequence[Line],
    tagger: Tagger | None,
    text: bool | None = None,
    group_of: Mapping[str, str] | None = None,
) -> CorpusUses:
    """A line's answer is its label, else the model's, else none. `group_of` regroups senses."""
    labels, group_of = read_labelling(workspace, corpus, word).in_force, group_of or word.group_of
    unlabelled = [line for line in lines if line.id not in labels]
    answers = tagger.predict(unlabelled) if tagger else []
    predictions = {line.id: answer for line, answer in zip(unlabelled, answers, strict=False)}

    def use_of(line: Line) -> Use:
        if label := labels.get(line.id):
            return make_use(word, line, label.senses, label.origin, label.group, group_of)
        if answer := predictions.get(line.id):
            return make_use(word, line, word.senses_called[answer.sense], MODEL, None, group_of)
        return Use(line, NO_ANSWER, NO_ANSWER, NO_ANSWER)

    summaries = read_summaries(workspace, corpus)
    return CorpusUses(
        corpus.name,
        list(map(use_of, lines)),
        Shown.choose(corpus_size(workspace, corpus).licensed, text),
        {key: without_folders(each.meta.get("title", key)) for key, each in summaries.items()},
    )

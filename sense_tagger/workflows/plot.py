"""`plot`: a word's lines in two dimensions, as a picture or a page."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from sense_tagger.errors import SenseTaggerError
from sense_tagger.files import written_whole
from sense_tagger.learning.methods import choose_method
from sense_tagger.loop.models import model_for
from sense_tagger.model.device import using_device
from sense_tagger.model.tagger import encoder_of
from sense_tagger.report.figures import PICTURE_SUFFIXES
from sense_tagger.report.maps import picture
from sense_tagger.report.maps.projection import (
    UNLABELLED_POINTS,
    Panel,
    WordMap,
    map_word,
    sample_lines,
)
from sense_tagger.report.page import PAGE_SUFFIXES, write_map_page
from sense_tagger.report.uses import Level, Shown, check_level, read_uses
from sense_tagger.tables.table import check_suffix
from sense_tagger.workspace.labels import read_labelling
from sense_tagger.workspace.models import ModelName
from sense_tagger.workspace.opening import (
    CorpusNames,
    WordNames,
    check_outside,
    open_corpora,
)
from sense_tagger.workspace.store import WorkspacePath, open_workspace


@dataclass(frozen=True)
class Plotted:
    word: str
    corpus: str
    lines: int
    points: int
    # How many points have each source.
    sources: dict[str, int]
    explained: tuple[float, float]


@dataclass(frozen=True)
class Plot:
    output: str
    panels: list[Plotted]
    # The corpora whose lines a page leaves out.
    withheld: list[str]


def _summary(found: WordMap, panel: Panel) -> Plotted:
    sources = dict(Counter(use.source for use in panel.drawn.uses))
    sizes = (panel.total, len(panel.points))
    return Plotted(found.word.name, panel.drawn.corpus, *sizes, sources, found.explained)


def plot(
    corpora: CorpusNames,
    output: str | Path = "plot.png",
    words: WordNames = None,
    *,
    by: Level = "group",
    sample: int = UNLABELLED_POINTS,
    text: bool | None = None,
    preset: str | None = None,
    model: ModelName = None,
    seed: int = 0,
    device: str = "auto",
    workspace: WorkspacePath = None,
) -> Plot:
    """Draw the labelled lines and `sample` others. `preset` sets the vectors, not the predictions.

    A page holds no licensed lines unless `text` is True, and no lines at all if it is False.
    """
    path = Path(output)
    is_page = check_suffix(path, (*PICTURE_SUFFIXES, *PAGE_SUFFIXES)) in PAGE_SUFFIXES
    check_level(by)
    method, maps = choose_method(preset), []
    with using_device(device), open_workspace(workspace) as store:
        for datasets in open_corpora(store, corpora, words, model):
            check_outside((each.corpus for each in datasets), output)
            word = datasets[0].word
            drawn, totals, features = [], [], method.features(word)
            for dataset in datasets:
                lines = list(dataset.lines())
                labelled = read_labelling(dataset).in_force
                if chosen := sample_lines(lines, labelled, max(sample, 0), seed):
                    tagger = model_for(dataset, model)
                    features = features if preset else encoder_of(tagger, word)
                    drawn.append(read_uses(dataset, chosen, tagger, text))
                    totals.append(len(lines))
            if drawn:
                maps.append(map_word(word, drawn, totals, features))
    if not maps:
        raise SenseTaggerError("No line here has a label, so none is left to draw; raise --sample.")
    with written_whole(path) as draft:
        (write_map_page if is_page else picture.draw_maps)(draft, maps, by)
    every = [panel.drawn for found in maps for panel in found.panels]
    withheld = dict.fromkeys(each.corpus for each in every if is_page and each.shown != Shown.LINES)
    summaries = [_summary(found, panel) for found in maps for panel in found.panels]
    return Plot(str(output), summaries, list(withheld))

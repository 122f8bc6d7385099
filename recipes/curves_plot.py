"""Draw the label curves, a panel to a word."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure

# Okabe and Ito's colours, each with a dash of its own.
_STYLES = {
    "sense-tagger": ("#0072B2", "-"),
    "small-text BreakingTies": ("#D55E00", "--"),
    "small-text PredictionEntropy": ("#CC79A7", (0, (6, 1, 1, 1, 1, 1))),
    "modAL": ("#009E73", "-."),
    "random": ("#555555", ":"),
}
_TICKS = (10, 20, 50, 100, 200, 500, 1000, 2000)


def plot_curves(words: Mapping[str, Any], path: Path) -> None:
    figure = Figure(figsize=(11, 6.5), layout="constrained")
    for axes, (name, word) in zip(figure.subplots(2, 3).flat, words.items(), strict=True):
        axes.set_xscale("log")
        axes.set_xticks(_TICKS, map(str, _TICKS))
        axes.minorticks_off()
        for strategy, (colour, dash) in _STYLES.items():
            if curve := word["curves"].get(strategy):
                mean, error = 100 * np.array([curve["accuracy"], curve["standard_error"]])
                axes.plot(curve["labels"], mean, ls=dash, color=colour, label=strategy, lw=1.8)
                axes.fill_between(
                    curve["labels"], mean - error, mean + error, color=colour, alpha=0.15, lw=0
                )
        top = 100 * word["all_labels"]
        axes.axhspan(top - 2, top, color="#E8E8E8", zorder=0, label="within 2 points of all labels")
        axes.set_xlim(10, max(curve["labels"][-1] for curve in word["curves"].values()))
        axes.set(title=name, ylim=(top - 16, top + 1.5))
        axes.spines[["top", "right"]].set_visible(False)
    figure.supxlabel("labels (log scale)")
    figure.supylabel("accuracy on held-out lines, % (mean and standard error)")
    figure.legend(*axes.get_legend_handles_labels(), loc="outside upper center", ncols=3)
    figure.savefig(path, dpi=110)

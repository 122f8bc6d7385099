"""What every picture for a paper shares."""

from pathlib import Path
from typing import IO, Any

from matplotlib.figure import Figure

STYLE: Any = {
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    # A name with two dollar signs is no formula.
    "text.parse_math": False,
    # The same picture gives the same file, with text that can be edited and that journals accept.
    "svg.hashsalt": "sense-tagger",
    "svg.fonttype": "none",
    "pdf.fonttype": 42,
}
_UNDATED: dict[str, dict] = {".svg": {"Date": None}, ".pdf": {"CreationDate": None}}


def save_figure(figure: Figure, to: Path | IO[bytes], suffix: str = "", dpi: int = 300) -> None:
    """Call it within `rc_context(STYLE)`. A stream needs the `suffix`, such as ".svg"."""
    suffix = to.suffix.lower() if isinstance(to, Path) else suffix
    figure.savefig(to, format=suffix[1:], dpi=dpi, metadata=_UNDATED.get(suffix))

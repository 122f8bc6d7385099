"""Write pages that stand alone: they hold their style and scripts, and may request nothing."""

import base64
import hashlib
import tempfile
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from sense_tagger.report import collocates, content, figures, share_tables
from sense_tagger.report.maps.marks import PLAIN, Finish
from sense_tagger.report.maps.page_data import map_data
from sense_tagger.report.maps.projection import WordMap
from sense_tagger.report.uses import Level, Shown, without_folders
from sense_tagger.tables.table import write_table
from sense_tagger.words import DATA

PAGE_SUFFIXES = (".html", ".htm")
_FILES = DATA / "report"
_MAP_SCRIPTS = ("elements.js", "history.js", "map.js")
_REPORT_SCRIPTS = (*_MAP_SCRIPTS, "search.js", "concordance.js")


def _stacked(figure: str) -> Markup:
    """On a narrow screen, an interval moves below its figure whole."""
    value, bracket, limits = figure.partition(" (")
    return Markup("{} <span>({}</span>" if bracket else "{}").format(value, limits)


def _linked(figure: object, address: str | None) -> Markup:
    """A figure that leads to its lines, where the page has them."""
    link = '<a class="to-lines" href="{1}">{0}</a>'
    return Markup(link if address and figure != figures.NO_FIGURE else "{0}").format(
        figure, address
    )


def _download(text: str, kind: str) -> str:
    return f"data:{kind};charset=utf-8;base64,{base64.b64encode(text.encode()).decode()}"


@cache
def _templates() -> Environment:
    templates = Environment(
        loader=FileSystemLoader(_FILES),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False}
    templates.filters |= {
        "number": "{:,}".format,
        "percent": figures.percent,
        "counted": figures.count,
        "listed": figures.listed,
        "without_folders": without_folders,
        "limits": figures.with_limits,
        "accuracy": figures.accuracy_text,
        "share": figures.share_text,
        "rate": figures.rate_text,
        "basis": share_tables.basis_text,
        "stacked": _stacked,
        "linked": _linked,
    }
    templates.globals |= {
        "map_data": map_data,
        "Shown": Shown,
        "PLAIN": PLAIN,
        "SOLID": Finish("", 4.2, True, False, 1),
        "FEWEST_WORDINGS": content.FEWEST_WORDINGS,
        "NGRAM_TOKENS": content.NGRAM_TOKENS,
        "COLLOCATE_SPAN": collocates.SPAN,
    }
    return templates


def _hash(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"


def _write(path: Path, template: str, scripts: Sequence[str], **values: Any) -> None:
    style, *code = ((_FILES / name).read_text("utf-8") for name in ("page.css", *scripts))
    script = "\n".join(code)
    policy = (
        f"default-src 'none'; script-src {_hash(script)}; style-src {_hash(style)}; "
        "img-src data:; base-uri 'none'; form-action 'none'"
    )
    own = {"style": Markup(style), "script": Markup(script), "policy": Markup(policy)}
    with path.open("w", encoding="utf-8", errors="replace", newline="\n") as file:
        file.writelines(_templates().get_template(template).generate(**own, **values))


def write_map_page(path: Path, maps: Sequence[WordMap], level: Level) -> None:
    names = figures.listed([f"‘{each.word.name}’" for each in maps])
    _write(path, "map_page.html", _MAP_SCRIPTS, title=f"Map of {names}", maps=maps, level=level)


def write_report(path: Path, found: content.Content) -> None:
    estimates = [chapter.estimate for chapter in found.chapters]
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "shares.csv"
        write_table(file, share_tables.COLUMNS, share_tables.share_rows(estimates))
        csv = file.read_text(encoding="utf-8")
    downloads = {
        "csv": _download(csv, "text/csv"),
        "latex": _download(share_tables.share_latex(estimates), "application/x-tex"),
    }
    _write(path, "report.html", _REPORT_SCRIPTS, **vars(found), downloads=downloads)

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
from sense_tagger.report.page_chart import inline_chart
from sense_tagger.report.page_shares import chapter_families
from sense_tagger.report.share_chart import chart_files
from sense_tagger.report.share_latex import share_latex
from sense_tagger.report.share_sentences import Words, conditions
from sense_tagger.report.uses import Level, Shown
from sense_tagger.tables.table import write_table
from sense_tagger.words import DATA

PAGE_SUFFIXES = (".html", ".htm")
_FILES = DATA / "report"
_MEDIA_TYPES = {
    ".csv": "text/csv;charset=utf-8",
    ".tex": "application/x-tex;charset=utf-8",
    ".svg": "image/svg+xml",
    ".pdf": "application/pdf",
    ".png": "image/png",
}
_MAP_SCRIPTS = ("elements.js", "history.js", "map.js")
_REPORT_SCRIPTS = (*_MAP_SCRIPTS, "search.js", "concordance.js")


def _stacked(figure: str) -> Markup:
    """On a narrow screen, an interval moves below its figure whole."""
    value, bracket, limits = figure.partition(" (")
    return Markup("{} <span>({}</span>" if bracket else "{}").format(value, limits)


def _linked(figure: object, address: str | None) -> Markup:
    """A figure that leads to its lines, where the page has them."""
    link = '<a class="to-lines" href="{1}">{0}</a>'
    return Markup(link if address and figure not in ("", figures.NO_FIGURE) else "{0}").format(
        figure, address
    )


def _download(file: bytes, suffix: str) -> str:
    return f"data:{_MEDIA_TYPES[suffix]};base64,{base64.b64encode(file).decode()}"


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
        "limits": figures.with_limits,
        "accuracy": figures.accuracy_text,
        "share": figures.share_text,
        "curly": figures.curly,
        "group": lambda name: figures.curly(figures.group_text(name)),
        "quoted": "‘{}’".format,
        "stacked": _stacked,
        "linked": _linked,
    }
    templates.globals |= {
        "map_data": map_data,
        "conditions": conditions,
        "inline_chart": inline_chart,
        "chart_downloads": _chart_downloads,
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


def _table_downloads(words: Words) -> dict[str, str]:
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "shares.csv"
        write_table(file, share_tables.COLUMNS, share_tables.share_rows(words))
        csv = file.read_bytes()
    latex = share_latex(words).encode()
    return {"csv": _download(csv, ".csv"), "latex": _download(latex, ".tex")}


def _chart_downloads(words: Words) -> dict[str, str]:
    files = chart_files(words, figures.PICTURE_SUFFIXES)
    return {kind[1:].upper(): _download(file, kind) for kind, file in files.items()}


def write_report(path: Path, found: content.Content) -> None:
    _write(
        path,
        "report.html",
        _REPORT_SCRIPTS,
        **vars(found),
        families=chapter_families(found.chapters),
        links={chapter.word.name: chapter.concordance.link for chapter in found.chapters},
        table_downloads=_table_downloads,
    )

"""What an annotator sees: the labels, their keys, the guideline and the passage."""

import html
import re
import textwrap
from collections.abc import Collection, Mapping, Sequence
from string import ascii_lowercase, ascii_uppercase
from typing import Any

from markdown_it import MarkdownIt

from sense_tagger.lines import UNSURE, Line
from sense_tagger.words import Word

KEYS = (
    "A choice's key answers, Enter accepts a suggestion, Backspace goes back, ? is the guideline."
)
STOCK_KEYS = (
    "Unless the right label is ticked already, press its key. Then Enter confirms the line and "
    "goes on. Leave the arrow keys alone, as they skip lines."
)
# The Okabe and Ito palette, which colour-blind readers can tell apart, less its black and yellow.
_COLOURS = ("#0072b2", "#56b4e9", "#009e73", "#d55e00", "#cc79a7", "#e69f00")
_HOTKEYS = "123456789" + ascii_lowercase
# The page's type is large, and with more than this the target would need scrolling on a laptop.
_SHOWN_LEFT, _SHOWN_RIGHT, _LABEL_WIDTH = 210, 170, 90
_CONCORDANCE_SIDE = 400
_SOURCE = ("title", "author", "year")


def _meaning(word: Word, senses: Collection[str]) -> str:
    choices = (*word.as_offered.choices(), *word.as_offered.choices(fine=True))
    return next((choice.meaning for choice in choices if choice.senses == set(senses)), "")


def label_text(word: Word, name: str, senses: Collection[str]) -> str:
    """Doccano's own page hides the guideline in a dialog, so a label has to explain itself."""
    room = max(_LABEL_WIDTH - len(name), 20)
    short = textwrap.shorten(_meaning(word, senses), room, placeholder=" …", break_on_hyphens=False)
    return (f"{name}: {short}" if short else name)[:100]


def label_type(text: str, others: Sequence[Mapping[str, Any]], unsure: bool) -> dict[str, Any]:
    """It takes the first free key, since annotators' fingers have learned those of the others."""
    taken = {each["suffix_key"] for each in others}
    key = next((key for key in ("0" if unsure else _HOTKEYS) if key not in taken), None)
    colour = "#757575" if unsure else _COLOURS[len(others) % len(_COLOURS)]
    return {"text": text, "suffix_key": key, "background_color": colour}


def passage(line: Line, remark: str = "") -> tuple[str, int]:
    """The text to show, and where its target starts."""
    left, _, right = line.excerpt(_SHOWN_LEFT, _SHOWN_RIGHT)
    return left + line.target + right + (f"\n[{remark}]" if remark else ""), len(left)


def _cell(text: str) -> str:
    return re.sub(r"([\\|*_`\[\]])", r"\\\1", html.escape(" ".join(text.split()), quote=False))


def guideline(word: Word) -> str:
    """Markdown. The word's own guideline may use Markdown too, but no HTML."""
    rows = (
        f"| {' | '.join(map(_cell, (s.name, s.group, s.meaning, ' '.join(s.examples))))} |"
        for s in word.as_offered.senses
    )
    return "\n".join(
        [
            f"## The senses of *{_cell(word.name)}*\n",
            f"{STOCK_KEYS} The key of the ticked label removes it. Some lines come with no label, "
            f"on purpose. Key 0 is *{UNSURE}*.\n",
            "| sense | group | meaning | example |\n|---|---|---|---|",
            *rows,
            "",
            word.guideline.replace("<", "&lt;"),
        ]
    )


def guideline_html(word: Word) -> str:
    """HTML in the guideline stays text, and no image is fetched."""
    return MarkdownIt("js-default").disable("image").render(word.guideline)


def choice_buttons(
    word: Word, choices: Mapping[str, Sequence[str]], label_types: Mapping[str, Mapping[str, Any]]
) -> list[dict[str, Any]]:
    """For our page. `label_types` has Doccano's label of each choice, whose key stays the same."""
    # Doccano has no keys beyond the digits and letters, but our page also knows them with Shift.
    keyless = sorted(each["id"] for each in label_types.values() if not each["suffix_key"])
    shifted = dict(zip(keyless, ascii_uppercase, strict=False))
    return [
        {
            "label": label["id"],
            "key": label["suffix_key"] or shifted.get(label["id"]),
            "colour": label["background_color"],
            "name": name,
            "meaning": _meaning(word, senses),
            "senses": [
                {"name": sense.name, "meaning": sense.meaning, "examples": sense.examples}
                for sense in word.as_offered.senses
                if sense.name in senses
            ],
        }
        for name, senses in choices.items()
        if (label := label_types.get(name))
    ]


def concordance_line(line: Line, remark: str, disputed: bool) -> dict[str, Any]:
    left, target, right = line.excerpt(_CONCORDANCE_SIDE, _CONCORDANCE_SIDE)
    return {"left": left, "target": target, "right": right, "remark": remark, "disputed": disputed}


def surroundings(line: Line, meta: Mapping[str, str]) -> dict[str, Any]:
    """Shown only when asked for, since the source could sway a comparison of authors."""
    source = {"title": line.doc} | {key: meta[key] for key in _SOURCE if key in meta}
    return {"left": line.left, "target": line.target, "right": line.right, "source": source}

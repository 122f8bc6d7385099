"""Arguments and options that mean the same in every command."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

_CORPUS_HELP = "A path, a folder name under ./corpora, or a name that you gave to a corpus."

Corpus = Annotated[str, Argument(metavar="CORPUS", help=_CORPUS_HELP)]
Corpora = Annotated[list[str], Argument(metavar="CORPUS...", help=_CORPUS_HELP)]
Words = Annotated[
    list[str] | None,
    Option("--word", "-w", help="A word to work on; repeat it for several. Default: every word."),
]
OneWord = Annotated[str | None, Option("--word", "-w", help="The word to work on.")]
Workspace = Annotated[
    Path | None,
    Option(
        "--workspace",
        help="The folder with your labels and models. "
        "Default: SENSE_TAGGER_WORKSPACE, else ./workspace.",
    ),
]
Json = Annotated[bool, Option("--json", help="Print the result as JSON.")]
Output = Annotated[Path, Option("--output", "-o", help="The file to write, by its extension.")]
OptionalOutput = Annotated[
    Path | None, Option("--output", "-o", help="The file to write, by its extension.")
]
Model = Annotated[
    str | None,
    Option(
        "--model", help="A saved model's name or folder, or 'bundled'. Default: the one in use."
    ),
]
Device = Annotated[
    Literal["auto", "cpu", "cuda", "mps"], Option("--device", help="Where to encode and train.")
]
Seed = Annotated[int, Option("--seed", min=0, max=2**31, help="Makes random choices repeatable.")]
Preset = Annotated[
    str | None,
    Option("--preset", help="A recipe other than the default: study, centroid, centroid-1 to -6."),
]
Encoding = Annotated[
    str | None, Option("--encoding", help="The files' encoding, such as cp1252. Default: UTF-8.")
]
Columns = Annotated[
    str | None,
    Option(
        "--columns",
        help="Which column is which, by name or number: 'text=Sentence' or 'left=2,hit=3,right=4'.",
    ),
]
Url = Annotated[
    str | None,
    Option(
        "--url",
        help="A Doccano that someone else runs, with a superuser's login in DOCCANO_USERNAME and "
        "DOCCANO_PASSWORD. Later rounds remember it.",
    ),
]
By = Annotated[
    str | None, Option("--by", help="Compare parts: author, year, genre, doc or a column.")
]
Where = Annotated[
    list[str] | None,
    Option("--where", help="Only some lines: author=James, year=1700-1799, genre!=verse."),
]
Regroup = Annotated[
    list[str] | None,
    Option("--regroup", help="Count a sense in another group: imagine=perceptual."),
]
Notes = Annotated[
    bool | None,
    Option("--notes/--no-notes", help="Count footnotes and editors' matter, as by default."),
]
OverDocuments = Annotated[
    bool, Option("--over-documents", help="Add an interval for other documents like these.")
]

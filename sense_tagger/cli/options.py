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
    str | None,
    Option("--encoding", help="The files' encoding, such as cp1250. Default: Unicode or cp1252."),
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
        "DOCCANO_PASSWORD. Later rounds remember it, until you give --url local.",
    ),
]
By = Annotated[
    str | None,
    Option(
        "--by",
        help="Compare parts: author, genre, doc or a column; or periods, with a trend: decade, "
        "century, year:50.",
    ),
]
Group = Annotated[str | None, Option("--group", help="The group of interest, to lead with.")]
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
Text = Annotated[
    bool | None,
    Option(
        "--with-text/--no-text",
        help="Put licensed lines in a page too, or no corpus's text. Default: all but licensed.",
    ),
]

_KEPT = "as in the last round, at first"
_SIZE = "Later rounds repeat it. Default: what the margin takes."
Uncertain = Annotated[int | None, Option("-n", min=0, help=f"Uncertain lines in a round. {_SIZE}")]
Blind = Annotated[int | None, Option("--blind", min=0, help=f"Blind lines in a round. {_SIZE}")]
Sheet = Annotated[
    Path | None,
    Option("--output", "-o", help="Write the round as .xlsx, .csv or .tsv, with no Doccano."),
]
Margin = Annotated[
    float | None, Option("--margin", help=f"Work towards ± so many points; {_KEPT} 5.")
]
MarginBy = Annotated[
    str | None, Option("--by", help="Reach the margin in each part: author, decade, year:50.")
]
MarginWhere = Annotated[
    list[str] | None, Option("--where", help="Reach the margin in some lines: author=James.")
]
Senses = Annotated[
    bool | None, Option("--senses/--groups", help="Offer every fine sense as a choice, or groups.")
]
Annotators = Annotated[
    list[str] | None,
    Option("--annotator", help="Who gets lines; repeat it for several. Default: all you added."),
]
Overlap = Annotated[
    float | None,
    Option("--overlap", min=0, max=1, help=f"Share of lines for several annotators; {_KEPT} 0.2."),
]
Readers = Annotated[
    int | None, Option("--readers", min=2, help=f"Annotators of each shared line; {_KEPT} 2.")
]
Adjudicator = Annotated[
    str | None, Option("--adjudicator", help="Who settles disputes. Default: the first annotator.")
]

_MLP = "The MLP"
Lr = Annotated[
    float | None, Option("--lr", min=1e-9, max=1, help="Learning rate.", rich_help_panel=_MLP)
]
Batch = Annotated[int | None, Option("--batch", min=1, help="Batch size.", rich_help_panel=_MLP)]
Epochs = Annotated[int | None, Option("--epochs", min=1, help="Epochs.", rich_help_panel=_MLP)]
Hidden = Annotated[
    int | None, Option("--hidden", min=1, max=8192, help="Hidden size.", rich_help_panel=_MLP)
]
Wdecay = Annotated[
    float | None, Option("--wdecay", min=0, max=10, help="Weight decay.", rich_help_panel=_MLP)
]

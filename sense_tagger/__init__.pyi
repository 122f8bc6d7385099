from .errors import SenseTaggerError
from .workflows.agreement import agreement
from .workflows.compare import (
    paraphrase_probabilities,
    similarity,
    similarity_scores,
    similarity_table,
    threshold_from_labels,
    threshold_from_share,
)
from .workflows.corpora import add_corpus, fetch_corpus, list_corpora
from .workflows.discover import discover
from .workflows.estimate import estimate
from .workflows.evaluation import evaluate
from .workflows.labels import export_labels, import_labels
from .workflows.markers import markers
from .workflows.ngrams import ngrams
from .workflows.pipeline import load, to_frame
from .workflows.plot import plot
from .workflows.pre_annotate import pre_annotate
from .workflows.report import report
from .workflows.server import (
    add_user,
    annotator_passwords,
    server_status,
    start_server,
    stop_server,
)
from .workflows.similar import similar
from .workflows.status import status
from .workflows.tag import tag
from .workflows.teach import teach, watch
from .workflows.training import train
from .workflows.transfer import transfer
from .workflows.tuning import best_params, optimise
from .workflows.vectors import vectors
from .workflows.withdraw import withdraw
from .workflows.words import add_word, list_words, remove_word

__all__ = [
    "SenseTaggerError",
    "add_corpus",
    "add_user",
    "add_word",
    "agreement",
    "annotator_passwords",
    "best_params",
    "discover",
    "estimate",
    "evaluate",
    "export_labels",
    "fetch_corpus",
    "import_labels",
    "list_corpora",
    "list_words",
    "load",
    "markers",
    "ngrams",
    "optimise",
    "paraphrase_probabilities",
    "plot",
    "pre_annotate",
    "remove_word",
    "report",
    "server_status",
    "similar",
    "similarity",
    "similarity_scores",
    "similarity_table",
    "start_server",
    "status",
    "stop_server",
    "tag",
    "teach",
    "threshold_from_labels",
    "threshold_from_share",
    "to_frame",
    "train",
    "transfer",
    "vectors",
    "watch",
    "withdraw",
]

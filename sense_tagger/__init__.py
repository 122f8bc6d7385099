"""Tag word senses, check them in Doccano, and report shares with honest intervals."""

import importlib
from typing import Any

# Loaded on first use, so that a command pays only for the libraries that it needs.
_PUBLIC = {
    "SenseTaggerError": "errors",
    "load": "workflows.pipeline",
    "to_frame": "workflows.pipeline",
    "pre_annotate": "workflows.pre_annotate",
    "teach": "workflows.teach",
    "watch": "workflows.teach",
    "status": "workflows.status",
    "add_user": "workflows.server",
    "annotator_passwords": "workflows.server",
    "server_status": "workflows.server",
    "start_server": "workflows.server",
    "stop_server": "workflows.server",
    "tag": "workflows.tag",
    "vectors": "workflows.vectors",
    "train": "workflows.training",
    "evaluate": "workflows.evaluation",
    "transfer": "workflows.transfer",
    "optimise": "workflows.tuning",
    "best_params": "workflows.tuning",
    "estimate": "workflows.estimate",
    "agreement": "workflows.agreement",
    "ngrams": "workflows.ngrams",
    "plot": "workflows.plot",
    "report": "workflows.report",
    "add_corpus": "workflows.corpora",
    "fetch_corpus": "workflows.corpora",
    "list_corpora": "workflows.corpora",
    "export_labels": "workflows.labels",
    "import_labels": "workflows.labels",
    "add_word": "workflows.words",
    "list_words": "workflows.words",
    "discover": "workflows.discover",
    "markers": "workflows.markers",
    "similar": "workflows.similar",
    "paraphrase_probabilities": "workflows.compare",
    "similarity": "workflows.compare",
    "similarity_scores": "workflows.compare",
    "similarity_table": "workflows.compare",
    "threshold_from_labels": "workflows.compare",
    "threshold_from_share": "workflows.compare",
}

__all__ = list(_PUBLIC)


def __getattr__(name: str) -> Any:
    if name not in _PUBLIC:
        raise AttributeError(f"module 'sense_tagger' has no attribute '{name}'")
    return getattr(importlib.import_module(f"sense_tagger.{_PUBLIC[name]}"), name)


def __dir__() -> list[str]:
    return __all__

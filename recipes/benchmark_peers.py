"""BERT-base as others would run it, each way at its fair best."""

import tempfile
import warnings
from abc import ABC, abstractmethod
from pathlib import Path
from typing import Any

import onnxruntime
import torch
import transformers
from onnxruntime.quantization import quantize_dynamic

from sense_tagger.model.checkpoints import checkpoint_folder
from sense_tagger.model.runners import thread_count

BERT = "google-bert/bert-base-uncased"


class Peer(ABC):
    """Sentences are sorted by length and run in batches."""

    def __init__(self, batch_size: int) -> None:
        self.checkpoint, self.batch_size = checkpoint_folder(BERT), batch_size
        self.tokenizer = transformers.AutoTokenizer.from_pretrained(self.checkpoint)

    @abstractmethod
    def states(self, pieces: torch.Tensor, mask: torch.Tensor) -> Any:
        """The last layer's vector for each piece."""

    def __call__(self, texts: list[str]) -> None:
        rows = sorted(self.tokenizer(texts, truncation=True)["input_ids"], key=len)
        for first in range(0, len(rows), self.batch_size):
            part = {"input_ids": rows[first : first + self.batch_size]}
            batch = self.tokenizer.pad(part, return_tensors="pt")
            torch.as_tensor(self.states(batch["input_ids"], batch["attention_mask"]))[:, 1].cpu()


class TorchBert(Peer):
    """With no gradients, and on a GPU in half precision."""

    def __init__(self, device: str) -> None:
        super().__init__(256 if device == "cuda" else 32)
        model = transformers.AutoModel.from_pretrained(self.checkpoint).to(device).eval()
        self.model = model.half() if device == "cuda" else model

    @torch.inference_mode()
    def states(self, pieces: torch.Tensor, mask: torch.Tensor) -> Any:
        device = self.model.device
        return self.model(pieces.to(device), mask.to(device)).last_hidden_state


class _Exportable(torch.nn.Module):
    def __init__(self, checkpoint: Path) -> None:
        super().__init__()
        self.bert = transformers.AutoModel.from_pretrained(checkpoint, attn_implementation="eager")

    def forward(self, pieces: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
        # The library's own way of making this mask cannot be traced.
        added = (1 - mask[:, None, None, :].float()) * -10_000
        return self.bert(pieces, attention_mask=added).last_hidden_state


class OnnxBert(Peer):
    """By ONNX Runtime's own dynamic quantisation to eight bits, with all its optimisations."""

    def __init__(self) -> None:
        super().__init__(8)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = thread_count()
        # Its idle threads would otherwise take the cores from whatever is timed next.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        with tempfile.TemporaryDirectory() as folder:
            full, small = Path(folder, "full.onnx"), Path(folder, "small.onnx")
            self._export(full)
            # Without the smaller range, its sums overflow on a CPU that lacks VNNI.
            quantize_dynamic(full, small, ["MatMul"], per_channel=True, reduce_range=True)
            self.session = onnxruntime.InferenceSession(small, options, ["CPUExecutionProvider"])

    def _export(self, file: Path) -> None:
        example, names = torch.ones((2, 5), dtype=torch.int64), ["pieces", "mask"]
        with warnings.catch_warnings(action="ignore"):
            torch.onnx.export(
                _Exportable(self.checkpoint).eval(),
                (example, example.clone()),
                file,
                input_names=names,
                dynamic_axes={name: {0: "sentences", 1: "length"} for name in names},
                opset_version=17,
                dynamo=False,
            )

    def states(self, pieces: torch.Tensor, mask: torch.Tensor) -> Any:
        return self.session.run(None, {"pieces": pieces.numpy(), "mask": mask.numpy()})[0]

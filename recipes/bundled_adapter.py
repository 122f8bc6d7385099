"""Train the bundled models' adapter: a low-rank change to the encoder (LoRA, Hu et al. 2021)."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import torch
from bundled_data import BNC, SYNTHETIC, Row
from safetensors.torch import save_file
from torch import nn

from sense_tagger.model.checkpoints import checkpoint_folder
from sense_tagger.model.encoder import get_encoder
from sense_tagger.model.mlp import label_loss
from sense_tagger.model.runners import load_transformer
from sense_tagger.model.settings import EncoderSettings
from sense_tagger.model.tagger import membership
from sense_tagger.progress import track
from sense_tagger.words import Word

RANK, EPOCHS, BATCH, LEARNING_RATE = 24, 3, 32, 8e-4
# The first layers change least, and leaving them alone spares their backward pass.
FIRST_LAYER = 1
# The share of pieces that are hidden, so that no single word of a line can be learned by heart.
MASKED = 0.05
# Stopping short of the trained weights keeps more of what the encoder knew (Wortsman et al. 2022).
KEPT = 0.7
ROBERTA_PAD, ROBERTA_MASK = 1, 50264


class LowRank(nn.Module):
    def __init__(self, frozen: nn.Linear) -> None:
        super().__init__()
        self.frozen = frozen
        self.down = nn.Parameter(torch.randn(RANK, frozen.in_features) * frozen.in_features**-0.5)
        self.up = nn.Parameter(torch.zeros(frozen.out_features, RANK))

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        rows = x.flatten(0, 1)
        low = rows @ self.down.to(x.dtype).T
        return torch.addmm(self.frozen(rows), low, self.up.to(x.dtype).T).view(*x.shape[:2], -1)


def _add_adapter(model: nn.Module) -> None:
    for name, module in list(model.named_modules()):
        in_layer = name.startswith("encoder.layer.") and int(name.split(".")[2]) >= FIRST_LAYER
        if in_layer and isinstance(module, nn.Linear):
            model.set_submodule(name, LowRank(module))


def train_adapter(
    rows: Sequence[Row], words: Sequence[Word], settings: Mapping[str, EncoderSettings], file: Path
) -> None:
    """One adapter for all the words, trained through a linear head that is then thrown away."""
    torch.manual_seed(0)
    random, shared = np.random.default_rng(0), settings[words[0].name]
    model = load_transformer(checkpoint_folder(shared.name), shared).to(torch.bfloat16)
    _add_adapter(model)

    # People's labels are few, and they define the task.
    rows = [*rows, *(row for row in rows if row.kind == BNC)]
    encoders = {word: get_encoder(each) for word, each in settings.items()}
    lines = [row.label.line for row in rows]
    pieces = [encoders[x.word].splitter.split(*encoders[x.word].windows([x])) for x in lines]
    outputs = [f"{word.name} {sense}" for word in words for sense in word.sense_names]
    labelled = ({f"{r.label.line.word} {sense}" for sense in r.label.senses} for r in rows)
    allowed = torch.from_numpy(membership(outputs, labelled))
    of_word = torch.tensor([[name.startswith(f"{x.word} ") for name in outputs] for x in lines])
    synthetic = torch.tensor([[float(row.kind == SYNTHETIC)] for row in rows])
    # The extra input lets synthetic text keep its own mix of senses, apart from real text's.
    head = nn.Linear(model.config.hidden_size + 1, len(outputs))

    trained = [p for p in (*model.parameters(), *head.parameters()) if p.requires_grad]
    optimiser = torch.optim.AdamW(trained, LEARNING_RATE, weight_decay=0.01, fused=True)
    batches = math.ceil(len(rows) / BATCH)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser,
        LEARNING_RATE,
        EPOCHS * batches,
        pct_start=0.06,
        anneal_strategy="linear",
        cycle_momentum=False,
    )
    lengths = np.array([len(ids) for ids, _ in pieces])
    for epoch in range(EPOCHS):
        by_length = np.array_split(np.argsort(lengths + 3 * random.random(len(rows))), batches)
        for number in track(random.permutation(batches), f"Adapter, epoch {epoch + 1}"):
            batch = by_length[number]
            unpadded = [torch.tensor(pieces[row][0]) for row in batch]
            ids = nn.utils.rnn.pad_sequence(unpadded, True, ROBERTA_PAD)
            targets = (torch.arange(len(batch)), torch.tensor([pieces[row][1] for row in batch]))
            present = ids != ROBERTA_PAD
            hidden = (torch.rand(ids.shape) < MASKED) & present
            hidden[targets], hidden[:, 0] = False, False
            states = model(ids.masked_fill(hidden, ROBERTA_MASK), present).last_hidden_state
            vectors = nn.functional.dropout(states[targets].float(), 0.1)
            scores = head(torch.cat([vectors, 5 * synthetic[batch]], dim=1))
            loss = label_loss(scores.masked_fill(~of_word[batch], -1e9), allowed[batch], slips=0.02)
            optimiser.zero_grad()
            loss.mean().backward()
            nn.utils.clip_grad_norm_(trained, 1.0)
            optimiser.step()
            schedule.step()
    factors = {n: p.detach().half() for n, p in model.named_parameters() if p.requires_grad}
    save_file({n: p * KEPT if n.endswith(".up") else p for n, p in factors.items()}, file)

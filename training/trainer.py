"""The network in PyTorch, and the loop that trains it. detect/neural_network.py runs the result."""

import math
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

from towerkeeper.detect.features import IMU_INPUTS, LOAD_INPUTS, WEIGHINGS
from towerkeeper.detect.neural_network import KINDS
from training.examples import Example

LANES, STEPS = 32, 64
"""Each update learns from this many clips at once, and from this many steps of each."""

RATE, DECAY, WARM_UP = 3e-3, 0.05, 0.02
TRUST_SHARE = 0.4
"""Of the loss for each weighing, against that for the kind."""

State = tuple[Tensor, Tensor]


class Model(nn.Module):
    def __init__(self, size: int = 96) -> None:
        super().__init__()
        wide, narrow = 5 * size // 3, 2 * size // 3
        self.encode = nn.Sequential(
            nn.Linear(LOAD_INPUTS + IMU_INPUTS, wide), nn.ReLU(), nn.Linear(wide, size), nn.ReLU()
        )
        self.memory = nn.LSTM(size, size)
        self.decide = nn.Sequential(
            nn.Linear(size, narrow), nn.ReLU(), nn.Linear(narrow, len(KINDS) + len(WEIGHINGS))
        )
        with torch.no_grad():
            self.memory.bias_ih_l0[size : 2 * size] += 1  # It begins by remembering.

    def forward(self, inputs: Tensor, state: State | None = None) -> tuple[Tensor, State]:
        remembered, state = self.memory(self.encode(inputs), state)
        return self.decide(remembered), state

    def save(self, file: Path) -> None:
        np.savez_compressed(
            file, **{name: values.half().numpy() for name, values in self.state_dict().items()}
        )


def losses(scores: Tensor, allowed: Tensor, trusted: Tensor, emphasis: Tensor) -> Tensor:
    """That for the kind, and that for the weighings."""
    kinds, trust = scores.split([len(KINDS), len(WEIGHINGS)], dim=-1)
    kind_loss = kinds.logsumexp(-1) - kinds.masked_fill(~allowed, -1e4).logsumexp(-1)
    known = ~trusted.isnan()
    trust_loss = nn.functional.binary_cross_entropy_with_logits(trust, trusted.nan_to_num(), known.float())
    return torch.stack([(emphasis * kind_loss).mean(), len(WEIGHINGS) * TRUST_SHARE * trust_loss])


def _lane(examples: Iterator[Example]) -> Iterator[tuple[object, ...]]:
    """Clip after clip in pieces, each with whether the network should remember the piece before."""
    for example in examples:
        for start in range(0, len(example.inputs) - STEPS + 1, STEPS):
            yield np.float32(start > 0), *(part[start : start + STEPS] for part in example)


def train(model: Model, examples: Iterator[Example], updates: int, report: Callable[[str], None]) -> Model:
    """Returns a running average of the model's weights, which is steadier than the last of them."""
    torch.set_flush_denormal(True)
    optimiser = torch.optim.AdamW(model.parameters(), RATE, (0.9, 0.98), weight_decay=DECAY, fused=True)
    average = AveragedModel(model, multi_avg_fn=get_ema_multi_avg_fn(1 - min(200 / updates, 1)))
    lanes, recent = [_lane(examples) for _ in range(LANES)], []
    state = (torch.zeros(1, LANES, model.memory.hidden_size),) * 2
    for update in range(1, updates + 1):
        done = update / updates
        optimiser.param_groups[0]["lr"] = RATE * min(done / WARM_UP, 1, 0.02 + (1 - done) / 0.7)
        goes_on, *parts = zip(*map(next, lanes), strict=True)
        inputs, *answers = (torch.from_numpy(np.stack(part, axis=1)) for part in parts)
        kept = torch.from_numpy(np.array(goes_on))[:, None]
        scores, state = model(inputs, (state[0].detach() * kept, state[1].detach() * kept))
        loss = losses(scores, *answers)
        optimiser.zero_grad()
        loss.sum().backward()
        nn.utils.clip_grad_norm_(model.parameters(), 0.5)
        optimiser.step()
        if update % 10 == 0 or update == updates:
            average.update_parameters(model)
        recent.append(loss.detach())
        if update % math.ceil(updates / 20) == 0:
            kind, trust = torch.stack(recent).mean(0)
            report(f"{done:4.0%}: the loss is {kind:.4f} for kinds and {trust:.4f} for weighings.")
            recent.clear()
    torch.set_flush_denormal(False)
    return average.module

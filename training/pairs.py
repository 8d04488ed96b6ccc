"""Trains the pair model on data/pairs: `uv run --with torch python -m training.pairs`."""

import argparse
from collections.abc import Sequence
from pathlib import Path
from random import Random

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from memory_assets.embedding import Vectors
from memory_assets.review.pairs.model import KINDS, MOVED, ONLY_FIRST, ONLY_SECOND, WEIGHTS, marked_tokens
from training.families import Drawing, Pair, read_families, read_subjects
from training.network import WIDTH, Network

SEED = 0
BATCH = 32
HIDDEN = 96
LEARNING_RATE = 1.5e-3

Example = tuple[list[int], list[int], int]


class PairNetwork(Network):
    def __init__(self) -> None:
        super().__init__(3)
        self.unshared = nn.Parameter(torch.zeros(WIDTH))
        self.hidden, self.head = nn.Linear(5 * WIDTH, HIDDEN), nn.Linear(HIDDEN, 3)

    def scores(self, batch: Sequence[Example]) -> Tensor:
        ids, marks = (nn.utils.rnn.pad_sequence([torch.tensor(row[i]) for row in batch], True) for i in (0, 1))
        kinds = self.base[KINDS].view(2, WIDTH)
        tokens = self.states(ids, (marks > 0)[..., None] * (kinds[1] - kinds[0] + self.unshared))
        whole, first, second, moved = (
            (tokens * chosen[..., None]).sum(1) / chosen.sum(1, keepdim=True).clamp(min=1)
            for chosen in (ids > 0, marks == ONLY_FIRST, marks == ONLY_SECOND, marks == MOVED)
        )
        features = torch.cat([whole, first + second, (first - second).abs(), first * second, moved], 1)
        return self.head(F.relu(self.hidden(self._drop(features))))

    def arrays(self) -> dict[str, Vectors]:
        own = {"hidden": self.hidden.weight.T, "hidden_bias": self.hidden.bias}
        own[KINDS] = torch.stack([torch.zeros(WIDTH), self.unshared])
        return super().arrays() | {name: np.array(tensor.tolist(), np.float32) for name, tensor in own.items()}


def fit(network: PairNetwork, pairs: list[Pair], random: Random) -> None:
    examples = [(*marked_tokens(pair.first, pair.second), pair.label) for pair in pairs]
    examples.sort(key=lambda example: len(example[0]) + 2 * random.random())
    batches = [examples[start : start + BATCH] for start in range(0, len(examples), BATCH)]
    random.shuffle(batches)
    optimizer = torch.optim.AdamW(network.parameters(), LEARNING_RATE, weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(optimizer, lambda step: min((step + 1) / 40, 1 - step / len(batches)))
    losses = []
    for step, batch in enumerate(batches, 1):
        loss = F.cross_entropy(network.scores(batch), torch.tensor([row[2] for row in batch]), label_smoothing=0.02)
        optimizer.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimizer.step()
        schedule.step()
        losses.append(loss.item())
        if step % 100 == 0:
            print(f"step {step} of {len(batches)}: loss {np.mean(losses[-100:]):.3f}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--each", type=int, default=75, help="pairs drawn from each family")
    parser.add_argument("--leave-out", type=int, metavar="N", help="train without every Nth family, to tune on those")
    parser.add_argument("--output", type=Path, default=WEIGHTS)
    arguments = parser.parse_args()
    torch.manual_seed(SEED)
    random, families = Random(SEED), read_families()
    if arguments.leave_out:
        del families[:: arguments.leave_out]
    drawing, network = Drawing(random), PairNetwork()
    unrelated = drawing.bystanders(30 * arguments.each) + drawing.crossings(read_subjects(), 25 * arguments.each)
    fit(network, drawing.pairs(families, arguments.each) + unrelated, random)
    np.savez_compressed(arguments.output, **{name: each.astype(np.float16) for name, each in network.arrays().items()})


if __name__ == "__main__":
    main()

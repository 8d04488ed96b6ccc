"""Trains the local extractor on data/training: `uv run --with torch python -m training.train`."""

import argparse
from pathlib import Path
from random import Random

import numpy as np
import torch
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import MultiLabelBinarizer
from torch.nn import functional as F

from memory_assets.embedding import Vectors
from memory_assets.extraction.local.classifier import BUCKETS, LABELS, WEIGHTS, word_features
from memory_assets.extraction.local.encoder import token_ids
from training.network import Network
from training.rows import Row, read_rows, roughen

SEED = 0
EPOCHS = 4
BATCH = 32
LEARNING_RATE = 1.5e-3


def train_words(rows: list[Row], random: Random) -> dict[str, Vectors]:
    """The cheap filter: logistic regression over hashed words."""
    rows = rows + roughen(rows, random)
    features = MultiLabelBinarizer(classes=range(BUCKETS), sparse_output=True).fit_transform(
        word_features(row.text, row.channel) for row in rows
    )
    model = LogisticRegression(C=0.2, max_iter=500).fit(features, [row.label > 0 for row in rows])
    return {"words": model.coef_[0], "words_bias": model.intercept_[0]}


def train_encoder(rows: list[Row], epochs: int, random: Random) -> dict[str, Vectors]:
    network = Network(len(LABELS))
    batches = [batch for _ in range(epochs) for batch in _batches(roughen(rows, random), random)]
    optimizer = torch.optim.AdamW(network.parameters(), LEARNING_RATE, weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(optimizer, lambda step: min((step + 1) / 30, 1 - step / len(batches)))
    losses = []
    for step, batch in enumerate(batches, 1):
        ids, labels = zip(*batch, strict=True)
        loss = F.cross_entropy(network(ids), torch.tensor(labels), label_smoothing=0.02)
        optimizer.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimizer.step()
        schedule.step()
        losses.append(loss.item())
        if step % 100 == 0:
            print(f"step {step} of {len(batches)}: loss {np.mean(losses[-100:]):.3f}", flush=True)
    return network.arrays()


def _batches(rows: list[Row], random: Random) -> list[list[tuple[list[int], int]]]:
    """Shuffled batches of similar lengths, which waste little on padding."""
    examples = [(token_ids(row.text, row.channel), row.label) for row in rows]
    examples.sort(key=lambda example: len(example[0]) + random.random())
    batches = [examples[start : start + BATCH] for start in range(0, len(examples), BATCH)]
    random.shuffle(batches)
    return batches


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--epochs", type=int, default=EPOCHS)
    parser.add_argument("--output", type=Path, default=WEIGHTS)
    arguments = parser.parse_args()
    torch.manual_seed(SEED)
    rows = read_rows()
    print(f"{len(rows)} rows")
    arrays = train_words(rows, Random(SEED)) | train_encoder(rows, arguments.epochs, Random(SEED))
    np.savez_compressed(arguments.output, **{name: array.astype(np.float16) for name, array in arrays.items()})


if __name__ == "__main__":
    main()

"""Trains the local extractor on data/training: `python -m training.train`."""

from pathlib import Path

import numpy as np
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import MultiLabelBinarizer

from memory_assets.extraction.local.classifier import (
    BUCKETS,
    LABELS,
    WEIGHTS,
    meaning_features,
    word_features,
)
from memory_assets.extraction.local.markup import render

ROWS = Path(__file__).parent.parent / "data" / "training"


def main() -> None:
    lines = [line for path in sorted(ROWS.glob("*.tsv")) for line in path.read_text("utf-8").splitlines()]
    rows = [row for line in lines if len(row := line.split("\t")) == 3]
    labels = np.array([LABELS.index(label) for label, _, _ in rows])
    words = MultiLabelBinarizer(classes=range(BUCKETS), sparse_output=True).fit_transform(
        [word_features(render(text), channel) for _, channel, text in rows]
    )
    meaning = np.stack([meaning_features(render(text)) for _, _, text in rows])
    cheap = LogisticRegression(C=0.5, max_iter=300).fit(words, labels > 0)
    full = LogisticRegression(C=0.3, max_iter=100).fit(sparse.hstack([words, meaning]).tocsr(), labels)
    np.savez_compressed(
        WEIGHTS,
        filter=cheap.coef_[0].astype(np.float16),
        filter_bias=cheap.intercept_[0] + 1.5,
        words=full.coef_.T[:BUCKETS].astype(np.float16),
        meaning=full.coef_.T[BUCKETS:].astype(np.float16),
        bias=full.intercept_,
    )


if __name__ == "__main__":
    main()

"""The encoder in PyTorch, with trainable low-rank adapters, for training only."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from memory_assets.embedding import Vectors
from memory_assets.extraction.local.encoder import base_tensors

WIDTH, HEADS, LAYERS = 384, 12, 6
RANK = 16
DROPOUT = 0.1
_PROJECTIONS = (
    "attention.self.query",
    "attention.self.key",
    "attention.self.value",
    "attention.output.dense",
    "intermediate.dense",
    "output.dense",
)


class Adapted(nn.Module):
    """A frozen linear layer plus a low-rank change. It computes in bfloat16, which recent processors do faster."""

    def __init__(self, name: str, flat: Tensor, bias: Tensor) -> None:
        super().__init__()
        self.name, self.weight, self.bias = name, flat.view(-1, len(bias)).bfloat16(), bias.bfloat16()
        inputs, outputs = self.weight.shape
        self.down = nn.Parameter(torch.randn(inputs, RANK) / inputs**0.5)
        self.up = nn.Parameter(torch.zeros(RANK, outputs))

    def forward(self, x: Tensor) -> Tensor:
        x = x.bfloat16()
        return torch.addmm(self.bias, x, self.weight).addmm_(x @ self.down.bfloat16(), self.up.bfloat16())


class Network(nn.Module):
    def __init__(self, classes: int) -> None:
        super().__init__()
        self.base = {name: torch.tensor(flat) for name, flat in base_tensors().items()}
        # The export left the matrices unnamed, but in order of use.
        matrices = (name for name in self.base if name.startswith("onnx::MatMul"))
        self.projections = nn.ModuleList(
            Adapted(name, self.base[name], self.base[f"encoder.layer.{layer}.{projection}.bias"])
            for layer in range(LAYERS)
            for projection, name in zip(_PROJECTIONS, matrices, strict=False)
        )
        self.head = nn.Linear(2 * WIDTH, classes)

    def forward(self, batch: Sequence[list[int]]) -> Tensor:
        ids = nn.utils.rnn.pad_sequence([torch.tensor(row) for row in batch], batch_first=True)
        x, real = self.states(ids), (ids > 0)[..., None]
        mean, peak = (x * real).sum(1) / real.sum(1), x.masked_fill(~real, -1e4).amax(1)
        return self.head(self._drop(torch.cat([mean, peak], 1)))

    def states(self, ids: Tensor, kinds: Tensor | float = 0.0) -> Tensor:
        """The last layer's vector for each token. `kinds` is added to the embeddings."""
        real = ids > 0
        x = self._table("word")[ids] + self._table("position")[: ids.shape[1]] + self._table("token_type")[0]
        x = self._norm(self._drop(x + kinds), "embeddings").flatten(0, 1)
        for layer in range(LAYERS):
            *attention, mix, widen, narrow = self.projections[6 * layer : 6 * layer + 6]
            query, key, value = (part(x).view(*ids.shape, HEADS, -1).transpose(1, 2) for part in attention)
            # PyTorch's fused attention is several times slower on rows this short.
            scores = query.float() @ key.float().mT / (WIDTH // HEADS) ** 0.5
            seen = scores.masked_fill(~real[:, None, None], -1e4).softmax(-1) @ value.float()
            x = x + self._drop(mix(seen.transpose(1, 2).reshape(-1, WIDTH)))
            x = self._norm(x, f"encoder.layer.{layer}.attention.output")
            x = self._norm(x + narrow(F.gelu(widen(x))), f"encoder.layer.{layer}.output")
        return x.view(*ids.shape, WIDTH)

    def arrays(self) -> dict[str, Vectors]:
        tensors = {"head": self.head.weight.T, "head_bias": self.head.bias}
        for projection in self.projections:
            tensors |= {f"down {projection.name}": projection.down, f"up {projection.name}": projection.up}
        return {name: np.array(tensor.tolist(), np.float32) for name, tensor in tensors.items()}

    def _table(self, name: str) -> Tensor:
        return self.base[f"embeddings.{name}_embeddings.weight"].view(-1, WIDTH)

    def _norm(self, x: Tensor, name: str) -> Tensor:
        weight, bias = self.base[f"{name}.LayerNorm.weight"], self.base[f"{name}.LayerNorm.bias"]
        return F.layer_norm(x, (WIDTH,), weight, bias, 1e-12)

    def _drop(self, x: Tensor) -> Tensor:
        return F.dropout(x, DROPOUT, self.training)

"""Encoders read pieces and their shapes: letter case, spacing and inline code. Here is BERT."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional as F


@dataclass(frozen=True)
class EncoderConfig:
    vocabulary: int
    shapes: int
    positions: int
    width: int
    inner: int
    heads: int
    layers: int
    epsilon: float = 1e-12
    family: str = "bert"


class Dropout(nn.Dropout):
    """Draws one random byte for each value, which on a CPU is several times faster."""

    def forward(self, x: Tensor) -> Tensor:
        if x.is_cuda or not self.training:
            return super().forward(x)
        cut = round(self.p * 256)
        words = torch.empty(x.numel() // 8 + 1, dtype=torch.int64, device=x.device)
        noise = words.random_(-(2**63), None).view(torch.uint8)[: x.numel()].view(x.shape)
        return x * ((noise >= cut).to(x.dtype) * (256 / (256 - cut)))


def attend(q: Tensor, k: Tensor, v: Tensor, mask: Tensor) -> Tensor:
    """q, k, v: [batch, heads, pieces, size]; mask: [batch, 1, 1 or pieces, pieces] of the seen."""
    # Written out, since PyTorch's fused CPU kernel trains five times slower at these lengths.
    scores = (q @ k.transpose(2, 3) * q.shape[-1] ** -0.5).masked_fill(~mask, -1e4)
    out: Tensor = (scores.softmax(-1) @ v).transpose(1, 2).flatten(2)
    return out


class SelfAttention(nn.Module):
    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.heads = heads
        self.qkv = nn.Linear(width, 3 * width)

    def forward(self, x: Tensor, mask: Tensor) -> Tensor:
        q, k, v = self.qkv(x).unflatten(-1, (3, self.heads, -1)).permute(2, 0, 3, 1, 4).unbind(0)
        return attend(q, k, v, mask)


class Layer(nn.Module):
    def __init__(self, width: int, inner: int, heads: int, epsilon: float = 1e-5) -> None:
        super().__init__()
        self.attention: nn.Module = SelfAttention(width, heads)
        self.mix = nn.Linear(width, width)
        self.mix_norm = nn.LayerNorm(width, epsilon)
        self.up = nn.Linear(width, inner)
        self.down = nn.Linear(inner, width)
        self.down_norm = nn.LayerNorm(width, epsilon)
        self.dropout = Dropout(0.1)

    def forward(self, x: Tensor, mask: Tensor) -> Tensor:
        x = self.mix_norm(x + self.dropout(self.mix(self.attention(x, mask))))
        out: Tensor = self.down_norm(x + self.dropout(self.down(F.gelu(self.up(x)))))
        return out


class Encoder(nn.Module):
    """Takes ids and shapes, [batch, pieces], to [batch, pieces, width]. Id 0 is padding."""

    def __init__(self, config: EncoderConfig) -> None:
        super().__init__()
        self.width = config.width
        self.pieces = nn.Embedding(config.vocabulary, config.width, sparse=True)
        self.shapes = nn.Embedding(config.shapes, config.width)
        self.layers = nn.ModuleList()
        nn.init.normal_(self.pieces.weight, std=0.02)
        # Zero, so that a pretrained encoder starts as it was published.
        nn.init.zeros_(self.shapes.weight)


class BertEncoder(Encoder):
    """Devlin et al. 2019, https://arxiv.org/abs/1810.04805."""

    def __init__(self, config: EncoderConfig) -> None:
        super().__init__(config)
        self.positions = nn.Embedding(config.positions, config.width)
        nn.init.normal_(self.positions.weight, std=0.02)
        self.norm = nn.LayerNorm(config.width, config.epsilon)
        self.dropout = Dropout(0.1)
        self.layers.extend(
            Layer(config.width, config.inner, config.heads, config.epsilon)
            for _ in range(config.layers)
        )

    def forward(self, ids: Tensor, shapes: Tensor) -> Tensor:
        places = self.positions(torch.arange(ids.shape[1], device=ids.device))
        x: Tensor = self.dropout(self.norm(self.pieces(ids) + self.shapes(shapes) + places))
        mask = (ids != 0)[:, None, None, :]
        for layer in self.layers:
            x = layer(x, mask)
        return x

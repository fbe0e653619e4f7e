"""Pair vectors and their classifiers.

A pair is two entities in text order: (sentence, first piece, last piece, words) of the left one,
(first piece, last piece, words) of the right one, and the number of entities between them.
Its logits are every relation type read left to right, then every type read right to left.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from .encoder import Layer
from .spans import WIDTHS, flat_places, range_max

REACH = 10  # Pieces further than this from an entity are all just "far".


def between_max(tokens: Tensor, pairs: Tensor) -> Tensor:
    """Max-pool of the pieces strictly between the two, zero if none. tokens: [n, pieces, width]."""
    places = torch.arange(tokens.shape[1], device=tokens.device)[None, :]
    between = (places > pairs[:, 2:3]) & (places < pairs[:, 4:5])
    pooled = tokens.masked_fill(~between[..., None], -1e4).amax(1)
    return pooled.masked_fill(pairs[:, 4:5] <= pairs[:, 2:3] + 1, 0)


def sides(pairs: Tensor) -> tuple[Tensor, Tensor]:
    """The left and right entities, each as spans."""
    return pairs[:, :4], torch.cat([pairs[:, :1], pairs[:, 4:7]], 1)


class PooledPairs(nn.Module):
    """As published (eq. 8, 9): one linear layer over [head; tail; context], in both orders."""

    def __init__(self, width: int, types: int, dropout: float) -> None:
        super().__init__()
        self.size = 3 * width + 50
        self.widths = nn.Embedding(WIDTHS, 25)
        self.dropout = nn.Dropout(dropout)
        self.classify = nn.Linear(self.size, types)

    def forward(self, hidden: Tensor, ids: Tensor, pairs: Tensor) -> tuple[Tensor, Tensor]:
        """hidden: [batch, pieces, width]; pairs: [n, 8]. Returns vectors and [n, 2 * types]."""
        rows = hidden.flatten(0, 1)
        left, right = (
            torch.cat([range_max(rows, *flat_places(hidden, s)[1:]), self.widths(s[:, 3])], -1)
            for s in sides(pairs)
        )
        context = between_max(hidden.index_select(0, pairs[:, 0]), pairs)
        forward = torch.cat([left, right, context], -1)
        backward = torch.cat([right, left, context], -1)
        return forward, torch.cat([self.classify(self.dropout(v)) for v in (forward, backward)], -1)


class Reading(nn.Module):
    """Each pair reads its sentence, knowing where each piece stands from its two entities."""

    def __init__(self, width: int, size: int, heads: int) -> None:
        super().__init__()
        self.heads = heads
        self.scale = (size / heads) ** -0.5
        self.memory = nn.Linear(width, size)
        self.places = nn.Embedding(2 * (2 * REACH + 1), size)
        nn.init.normal_(self.places.weight, std=0.3)
        self.query = nn.Linear(size, size)
        self.mix = nn.Linear(size, size)
        self.norm = nn.LayerNorm(size)

    def forward(self, x: Tensor, hidden: Tensor, of: Tensor, at: Tensor, real: Tensor) -> Tensor:
        """x: [n, size]; of: [n], its sentence; at: [2, n, pieces]; real: [n, pieces]."""
        tokens = self.memory(hidden).index_select(0, of) + self.places(at[0]) + self.places(at[1])
        tokens = torch.unflatten(F.gelu(tokens), -1, (self.heads, -1))
        query = self.query(x).unflatten(-1, (self.heads, -1))[:, None]
        scores = (tokens * query).sum(-1) * self.scale
        weights = scores.masked_fill(~real[..., None], -1e4).softmax(1)
        out: Tensor = self.norm(x + self.mix((tokens * weights[..., None]).sum(1).flatten(1)))
        return out


class AttentivePairs(nn.Module):
    """Ours: twice over, a pair reads the sentence and then the sentence's other pairs.

    Lists, appositions and "the nearest two" cannot be told from the words between alone.
    """

    def __init__(self, width: int, types: int, dropout: float) -> None:
        super().__init__()
        self.size = size = 256
        self.context = nn.Linear(width, size)
        self.ends = nn.Linear(4 * width, size)
        self.gaps = nn.Embedding(33, size)
        self.skipped = nn.Embedding(8, size)
        for table in (self.gaps, self.skipped):
            nn.init.normal_(table.weight, std=0.1)
        self.norm = nn.LayerNorm(size)
        self.readings = nn.ModuleList(Reading(width, size, 8) for _ in range(2))
        self.peers = nn.ModuleList(Layer(size, 2 * size, 4) for _ in range(2))
        self.dropout = nn.Dropout(dropout)
        self.classify = nn.Linear(size, 2 * types)
        nn.init.constant_(self.classify.bias, -3)

    def forward(self, hidden: Tensor, ids: Tensor, pairs: Tensor) -> tuple[Tensor, Tensor]:
        of, rows = pairs[:, 0], hidden.flatten(0, 1)
        ends = [F.embedding(at, rows) for s in sides(pairs) for at in flat_places(hidden, s)[1:]]
        x = self.norm(
            self.ends(self.dropout(torch.cat(ends, -1)))
            + between_max(self.context(hidden).index_select(0, of), pairs)
            + self.gaps((pairs[:, 4] - pairs[:, 2]).clamp(0, 32))
            + self.skipped(pairs[:, 7].clamp(max=7))
        )
        places = torch.arange(hidden.shape[1], device=hidden.device)[None, :]
        left, right = (
            (places - s[:, 1:2]).clamp(-REACH, 0) + (places - s[:, 2:3]).clamp(0, REACH) + REACH
            for s in sides(pairs)
        )
        at = torch.stack([left, right + 2 * REACH + 1])
        real = ids.index_select(0, of) != 0
        together = (of[:, None] == of[None, :])[None, None]
        for reading, peers in zip(self.readings, self.peers, strict=True):
            x = peers(reading(x, hidden, of, at, real)[None], together)[0]
        return x, self.classify(self.dropout(x))

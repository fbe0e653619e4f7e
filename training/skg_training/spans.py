"""Span vectors and their classifiers. A span is (sentence, first piece, last piece, words)."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

LEVELS = 5  # Two runs of 2^4 pieces cover the longest candidate, 32 pieces.
WIDTHS = 100


def range_max(rows: Tensor, first: Tensor, last: Tensor) -> Tensor:
    """The maximum of rows[first..last] for each range, from a sparse table. rows: [n, width]."""
    count = rows.shape[0]
    places = torch.arange(count, device=rows.device)
    levels, level, run = [rows], torch.zeros_like(first), torch.ones_like(first)
    for n in range(LEVELS - 1):
        ahead = (places + 2**n).clamp(max=count - 1)
        levels.append(torch.maximum(levels[-1], F.embedding(ahead, levels[-1])))
        longer = (last - first >= 2 ** (n + 1) - 1).long()
        level, run = level + longer, run + longer * run
    table, start = torch.cat(levels), level * count
    return torch.maximum(
        F.embedding(start + first, table), F.embedding(start + last - run + 1, table)
    )


def flat_places(hidden: Tensor, spans: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """Rows of [CLS], the first piece and the last piece, once the batch is flattened."""
    start = spans[:, 0] * hidden.shape[1]
    return start, start + spans[:, 1], start + spans[:, 2]


class PooledSpans(nn.Module):
    """As published (eq. 5, 6): one linear layer over [max-pooled span; width; CLS]."""

    def __init__(self, width: int, types: int, dropout: float) -> None:
        super().__init__()
        self.size = width
        self.widths = nn.Embedding(WIDTHS, 25)
        self.dropout = nn.Dropout(dropout)
        self.classify = nn.Linear(2 * width + 25, types + 1)

    def forward(self, hidden: Tensor, spans: Tensor) -> tuple[Tensor, Tensor]:
        """hidden: [batch, pieces, width]; spans: [n, 4]. Returns vectors and logits, none first."""
        rows = hidden.flatten(0, 1)
        cls, first, last = flat_places(hidden, spans)
        vectors = range_max(rows, first, last)
        joined = torch.cat([vectors, self.widths(spans[:, 3]), F.embedding(cls, rows)], -1)
        return vectors, self.classify(self.dropout(joined))


class BoundedSpans(nn.Module):
    """Ours: adds the span's two ends and a hidden layer, whose linear map is split per piece."""

    def __init__(self, width: int, types: int, dropout: float) -> None:
        super().__init__()
        self.size = 192
        self.parts = nn.Linear(width, 3 * self.size)
        self.widths = nn.Embedding(WIDTHS, self.size)
        nn.init.zeros_(self.widths.weight)
        self.dropout = nn.Dropout(dropout)
        self.classify = nn.Linear(self.size, types + 1)

    def forward(self, hidden: Tensor, spans: Tensor) -> tuple[Tensor, Tensor]:
        opens, closes, inside = self.parts(self.dropout(hidden)).flatten(0, 1).chunk(3, -1)
        _, first, last = flat_places(hidden, spans)
        ends = F.embedding(first, opens) + F.embedding(last, closes)
        vectors = F.relu(ends + range_max(inside, first, last) + self.widths(spans[:, 3]))
        return vectors, self.classify(vectors)

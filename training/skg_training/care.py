"""CARE: Kong and Xia, "Co-Attention Network for Joint Entity and Relation Extraction".

Where the paper is silent, sizes and activations follow its authors' published code.
"""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from .encoder import Dropout, Encoder
from .losses import table_loss
from .network import Batch, Graph, Network, per_piece

CHANNELS = 128
DISTANCES = 20
SLOPE = 0.1


@dataclass(frozen=True)
class CareConfig:
    entity_types: int
    relation_types: int
    layers: int
    kernel: int
    distance: bool
    shared: bool
    co_attention: bool
    dropout: float


def distance_buckets(places: Tensor) -> Tensor:
    """[pieces, pieces]: |i - j| by powers of two gives 1 to 9, negative adds 9, and zero is 19."""
    gap = places[:, None] - places[None, :]
    size = (gap.abs()[..., None] >= torch.tensor([2**n for n in range(9)]).to(gap)).long().sum(-1)
    return size + 9 * (gap < 0).long() + 19 * (gap == 0).long()


class PairLinear(nn.Module):
    """A linear map over [a_i; b_j; cell_ij], split so that only the cell's part is quadratic."""

    def __init__(self, width: int, cell: int, out: int) -> None:
        super().__init__()
        self.left = nn.Linear(width, out)
        self.right = nn.Linear(width, out, bias=False)
        self.cell = nn.Linear(cell, out, bias=False) if cell else None

    def forward(self, a: Tensor, b: Tensor, cells: Tensor) -> Tensor:
        """a, b: [batch, pieces, width]; cells: [batch, pieces, pieces, cell]."""
        out: Tensor = self.left(a)[:, :, None] + self.right(b)[:, None]
        return out if self.cell is None else out + self.cell(cells)


class CoAttention(nn.Module):
    """Eq. 3 to 8: one layer."""

    def __init__(self, width: int, cell: int, config: CareConfig) -> None:
        super().__init__()
        self.attends = config.co_attention
        self.reduce = PairLinear(width, cell, CHANNELS)
        self.channel_dropout = nn.Dropout2d(config.dropout)
        self.convolve = nn.Conv2d(CHANNELS, CHANNELS, config.kernel, padding=config.kernel // 2)
        self.score = nn.Linear(CHANNELS, 1, bias=False)
        self.entity_value = nn.Linear(width, width, bias=False)
        self.relation_value = nn.Linear(width, width, bias=False)
        self.dropout = Dropout(config.dropout)

    def forward(self, he: Tensor, hr: Tensor, cells: Tensor, real: Tensor) -> tuple[Tensor, ...]:
        """real: [batch, pieces, pieces], false for padding."""
        # Zeroed before the convolution, or an edge cell would see its batch mates' padding.
        cells = F.leaky_relu(self.reduce(he, hr, cells), SLOPE) * real[..., None]
        cells = self.convolve(self.channel_dropout(cells.permute(0, 3, 1, 2)))
        cells = F.leaky_relu(cells, SLOPE).permute(0, 2, 3, 1)
        if not self.attends:
            return he, hr, cells
        scores = F.leaky_relu(self.score(cells)[..., 0], SLOPE).masked_fill(~real, -1e4)
        ve, vr = self.entity_value(self.dropout(he)), self.relation_value(self.dropout(hr))
        ge = he + F.leaky_relu(ve + scores.softmax(-1) @ vr, SLOPE)
        gr = hr + F.leaky_relu(vr + scores.transpose(1, 2).softmax(-1) @ ve, SLOPE)
        return ge, gr, cells


class Table(nn.Module):
    """Eq. 9 and 10."""

    def __init__(self, width: int, labels: int, config: CareConfig) -> None:
        super().__init__()
        self.join = PairLinear(width, CHANNELS if config.shared else 0, width)
        self.norm = nn.LayerNorm(width)
        self.dropout = Dropout(config.dropout)
        self.classify = nn.Linear(width, labels)
        nn.init.constant_(self.classify.bias, -6)  # Nearly every cell is empty.

    def forward(self, g: Tensor, cells: Tensor) -> Tensor:
        out: Tensor = self.classify(F.elu(self.dropout(self.norm(self.join(g, g, cells)))))
        return out


class Care(Network):
    def __init__(self, encoder: Encoder, config: CareConfig) -> None:
        super().__init__()
        self.encoder, width = encoder, encoder.width
        self.dropout = Dropout(config.dropout)
        self.tasks = nn.ModuleList(
            nn.Sequential(nn.Linear(width, width), nn.GELU(), nn.Linear(width, width))
            for _ in range(2)
        )
        self.distances = nn.Embedding(DISTANCES, DISTANCES)
        first = DISTANCES if config.distance else 0
        self.layers = nn.ModuleList(
            CoAttention(width, CHANNELS if n else first, config) for n in range(config.layers)
        )
        self.entity_table = Table(width, config.entity_types, config)
        self.relation_table = Table(width, config.relation_types, config)

    def forward(self, ids: Tensor, shapes: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Both tables' logits, [batch, pieces, pieces, labels], and which cells are real."""
        hidden = self.dropout(self.encoder(ids, shapes))
        he, hr = (hidden + task(hidden) for task in self.tasks)  # Eq. 2, with a residual.
        real = (ids != 0)[:, :, None] & (ids != 0)[:, None, :]
        cells = self.distances(distance_buckets(torch.arange(ids.shape[1], device=ids.device)))[
            None
        ]
        for layer in self.layers:
            he, hr, cells = layer(he, hr, cells, real)
        return self.entity_table(he, cells), self.relation_table(hr, cells), real

    def loss(self, batch: Batch, progress: float) -> Tensor:
        """entities, relations: (sentence, i, j, label) rows."""
        entities, relations, real = self(batch["ids"], batch["shapes"])
        tables = (("entities", entities, real.triu()), ("relations", relations, real))
        losses = []
        for name, logits, cells in tables:
            targets = torch.zeros_like(logits, dtype=torch.float)
            if name in batch:
                targets[batch[name].unbind(1)] = 1
            losses.append(table_loss(logits, targets, cells))
        return losses[0] + losses[1]

    def tables(self, ids: Tensor, shapes: Tensor) -> tuple[Tensor, Tensor]:
        entities, relations, _ = self(ids, shapes)
        return entities.sigmoid(), relations.sigmoid()

    def graphs(self) -> dict[str, Graph]:
        return {"tables": Graph(Care.tables, per_piece("ids", "shapes"), ["entities", "relations"])}

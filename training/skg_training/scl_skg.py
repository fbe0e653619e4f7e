"""SCL-SKG: Tang et al. 2022, https://doi.org/10.21203/rs.3.rs-2182156/v1."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from .encoder import Encoder
from .losses import contrastive, joint
from .network import Batch, Graph, Network, per_piece
from .pairs import AttentivePairs, PooledPairs
from .spans import BoundedSpans, PooledSpans

CONTRASTED_NEGATIVES = 400


@dataclass(frozen=True)
class SclSkgConfig:
    entity_types: int
    relation_types: int
    heads: str  # "paper" or "attentive"
    contrast: str  # "none", "entity", "relation" or "both"
    denominator: str  # "negatives" or "all"
    joint_loss: str  # "sum", "product" or "weighted"
    dropout: float
    temperature: float = 0.1


def projection(size: int) -> nn.Module:
    """Eq. 3: z = W2 ReLU(W1 h)."""
    return nn.Sequential(nn.Linear(size, 128), nn.ReLU(), nn.Linear(128, 128))


def chances(samples: Tensor, labels: Tensor | None, types: int) -> Tensor:
    """[samples, types], from rows of (sentence, its sample, type, chance in thousandths)."""
    table = torch.zeros(len(samples), types, device=samples.device)
    if labels is not None:
        sentence, sample, kind, chance = labels.T.contiguous()
        starts = torch.searchsorted(samples[:, 0].contiguous(), sentence)
        table[starts + sample, kind] = chance / 1000
    return table


def with_none(table: Tensor) -> Tensor:
    """Puts the chance that is left over in a first column."""
    return torch.cat([(1 - table.sum(1, keepdim=True)).clamp(min=0), table], 1)


class SclSkg(Network):
    def __init__(self, encoder: Encoder, config: SclSkgConfig) -> None:
        super().__init__()
        self.config, self.encoder = config, encoder
        paper, width, dropout = config.heads == "paper", encoder.width, config.dropout
        self.spans = (PooledSpans if paper else BoundedSpans)(width, config.entity_types, dropout)
        self.pairs = (PooledPairs if paper else AttentivePairs)(
            width, config.relation_types, dropout
        )
        self.projections = nn.ModuleDict(
            {"entity": projection(self.spans.size), "relation": projection(self.pairs.size)}
        )

    def contrast(self, kind: str, vectors: Tensor, labels: Tensor) -> Tensor | None:
        if self.config.contrast not in (kind, "both"):
            return None
        share = CONTRASTED_NEGATIVES / len(labels)
        kept = (labels > 0) | (torch.rand(len(labels), device=labels.device) < share)
        z = self.projections[kind](vectors[kept])
        negatives_only = self.config.denominator == "negatives"
        return contrastive(z, labels[kept], self.config.temperature, negatives_only)

    def loss(self, batch: Batch, progress: float) -> Tensor:
        """spans: [n, 4]; pairs: [n, 8]; entities, relations: their labels, as `chances` reads."""
        hidden = self.encoder(batch["ids"], batch["shapes"])
        vectors, logits = self.spans(hidden, batch["spans"])
        targets = with_none(chances(batch["spans"], batch.get("entities"), logits.shape[1] - 1))
        labels = targets.argmax(1)
        entity = F.cross_entropy(logits.float(), targets, reduction="sum")
        parts = [
            (entity / (labels > 0).sum().clamp(min=1), self.contrast("entity", vectors, labels))
        ]
        if "pairs" in batch:
            vectors, logits = self.pairs(hidden, batch["ids"], batch["pairs"])
            targets = chances(batch["pairs"], batch.get("relations"), logits.shape[1])
            relation = F.binary_cross_entropy_with_logits(logits.float(), targets, reduction="sum")
            labels = with_none(targets).argmax(1)
            parts.append((relation / len(targets), self.contrast("relation", vectors, labels)))
        # The paper says only that lambda is linear. Rising lets contrast shape the vectors first.
        return joint(self.config.joint_loss, 5 + 25 * progress, parts)

    def entities(self, ids: Tensor, shapes: Tensor, spans: Tensor) -> tuple[Tensor, Tensor]:
        hidden = self.encoder(ids, shapes)
        return hidden, self.spans(hidden, spans)[1].softmax(-1)

    def relations(self, hidden: Tensor, ids: Tensor, pairs: Tensor) -> tuple[Tensor]:
        return (self.pairs(hidden, ids, pairs)[1].sigmoid(),)

    def graphs(self) -> dict[str, Graph]:
        spans = torch.tensor([[0, 1, 2, 1]] * 3), 1
        pairs = torch.tensor([[0, 1, 1, 1, 3, 3, 1, 0]] * 3), 1
        entities = {**per_piece("ids", "shapes"), "spans": spans}
        hidden = torch.zeros(*entities["ids"][0].shape, self.encoder.width), 2
        relations = {"hidden": hidden, **per_piece("ids"), "pairs": pairs}
        return {
            "entities": Graph(SclSkg.entities, entities, ["hidden", "scores"]),
            "relations": Graph(SclSkg.relations, relations, ["scores"]),
        }

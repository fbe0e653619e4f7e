"""The losses of SCL-SKG (Tang et al. 2022) and CARE (Kong and Xia 2024)."""

import torch
from torch import Tensor
from torch.nn import functional as F


def contrastive(z: Tensor, labels: Tensor, temperature: float, negatives_only: bool) -> Tensor:
    """SCL-SKG eq. 4 and 7, as a mean over anchors.

    z: [samples, width]; labels: [samples], 0 for none. A sample without a label is only ever a
    negative. The paper prints a denominator of negatives only; Khosla et al. use all others.
    """
    z = F.normalize(z.float(), dim=-1)
    anchors = labels.nonzero().squeeze(1)
    same = labels[anchors, None] == labels[None, :]
    others = anchors[:, None] != torch.arange(len(labels), device=z.device)[None, :]
    positives, below = same & others, ~same if negatives_only else others
    usable = positives.any(1) & below.any(1)
    positives, below = positives[usable], below[usable]
    with torch.autocast(z.device.type, enabled=False):
        similarity = z[anchors[usable]] @ z.T / temperature
    log_odds = similarity - similarity.masked_fill(~below, -torch.inf).logsumexp(1, keepdim=True)
    return -((log_odds * positives).sum(1) / positives.sum(1)).sum() / max(1, len(positives))


def joint(form: str, weight: float, parts: list[tuple[Tensor, Tensor | None]]) -> Tensor:
    """SCL-SKG eq. 13 to 15 over (classification, contrast) pairs; `weight` is its lambda."""

    def term(classes: Tensor, contrast: Tensor | None) -> Tensor:
        if contrast is None:
            return weight * classes if form == "weighted" else classes
        if form == "product":
            return classes * contrast
        return contrast + (weight if form == "weighted" else 1) * classes

    return torch.stack([term(*part) for part in parts]).sum()


def table_loss(logits: Tensor, targets: Tensor, cells: Tensor) -> Tensor:
    """CARE eq. 11 and 12, divided by the padded length.

    logits, targets: [batch, pieces, pieces, labels]; cells: [batch, pieces, pieces], true if real.
    """
    total = F.binary_cross_entropy_with_logits(
        logits[cells].float(), targets[cells], reduction="sum"
    )
    return total / logits.shape[1]

"""Continued masked-language pre-training: our SWBERT."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from .encoder import Encoder
from .network import Batch, Network

MASKED_SHARE = 0.15


class MaskedLanguage(Network):
    """Small encoders are published without their prediction head, so it is learnt here."""

    def __init__(self, encoder: Encoder, mask_id: int) -> None:
        super().__init__()
        self.encoder, self.mask_id, width = encoder, mask_id, encoder.width
        self.transform = nn.Sequential(nn.Linear(width, width), nn.GELU(), nn.LayerNorm(width))
        self.bias = nn.Parameter(torch.zeros(encoder.pieces.num_embeddings))

    def loss(self, batch: Batch, progress: float) -> Tensor:
        ids = batch["ids"]
        chosen = (torch.rand(ids.shape, device=ids.device) < MASKED_SHARE) & (ids != 0)
        fate = torch.rand(ids.shape, device=ids.device)
        noisy = torch.where(fate < 0.8, self.mask_id, torch.randint_like(ids, 1, len(self.bias)))
        hidden = self.encoder(torch.where(chosen & (fate < 0.9), noisy, ids), batch["shapes"])
        logits = F.linear(self.transform(hidden[chosen]), self.encoder.pieces.weight, self.bias)
        total = F.cross_entropy(logits.float(), ids[chosen], reduction="sum")
        return total / chosen.sum().clamp(min=1)

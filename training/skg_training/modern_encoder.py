"""ModernBERT: Warner et al. 2024, https://arxiv.org/abs/2412.13663."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from .encoder import Encoder, EncoderConfig, attend

GLOBAL_EVERY = 3
REACH = 64  # How far the other layers see.
GLOBAL_BASE, LOCAL_BASE = 160_000, 10_000


def turns(places: Tensor, size: int, base: int) -> Tensor:
    """The cosines and signed sines of rotary positions: [2, pieces, size]."""
    angles = places[:, None] * base ** (-torch.arange(0, size, 2, device=places.device) / size)
    return torch.stack([angles.cos().repeat(1, 2), torch.cat([-angles.sin(), angles.sin()], -1)])


class ModernLayer(nn.Module):
    def __init__(self, config: EncoderConfig, first: bool) -> None:
        super().__init__()
        self.heads, width = config.heads, config.width
        self.mix_norm = nn.Identity() if first else nn.LayerNorm(width, config.epsilon, bias=False)
        self.qkv = nn.Linear(width, 3 * width, bias=False)
        self.mix = nn.Linear(width, width, bias=False)
        self.up_norm = nn.LayerNorm(width, config.epsilon, bias=False)
        self.up = nn.Linear(width, 2 * config.inner, bias=False)
        self.down = nn.Linear(config.inner, width, bias=False)

    def forward(self, x: Tensor, mask: Tensor, turn: Tensor) -> Tensor:
        parts = self.qkv(self.mix_norm(x)).unflatten(-1, (3, self.heads, -1))
        q, k, v = parts.permute(2, 0, 3, 1, 4).unbind(0)
        cos, sin = turn.to(q.dtype).unbind(0)
        q, k = (t * cos + torch.cat(t.chunk(2, -1)[::-1], -1) * sin for t in (q, k))
        x = x + self.mix(attend(q, k, v, mask))
        signal, gate = self.up(self.up_norm(x)).chunk(2, -1)
        inner = F.gelu(signal) * gate
        if self.training:
            out: Tensor = x + self.down(inner)
        else:
            # A few pieces reach 20,000 times the others here, and int8 has one scale for them all.
            peak = inner.abs().amax(-1, keepdim=True) + 1e-6
            out = x + self.down(inner / peak) * peak
        return out


class ModernEncoder(Encoder):
    """Its pieces keep case and spacing, so shapes join last: only inline code is news."""

    def __init__(self, config: EncoderConfig) -> None:
        super().__init__(config)
        self.size = config.width // config.heads
        self.norm = nn.LayerNorm(config.width, config.epsilon, bias=False)
        self.layers.extend(ModernLayer(config, n == 0) for n in range(config.layers))
        self.last_norm = nn.LayerNorm(config.width, config.epsilon, bias=False)

    def forward(self, ids: Tensor, shapes: Tensor) -> Tensor:
        places = torch.arange(ids.shape[1], device=ids.device)
        real = (ids != 0)[:, None, None, :]
        near = (places[:, None] - places[None, :]).abs() <= REACH
        whole = real, turns(places, self.size, GLOBAL_BASE)
        local = real & near, turns(places, self.size, LOCAL_BASE)
        x: Tensor = self.norm(self.pieces(ids))
        for n, layer in enumerate(self.layers):
            x = layer(x, *(local if n % GLOBAL_EVERY else whole))
        out: Tensor = self.last_norm(x) + self.shapes(shapes)
        return out

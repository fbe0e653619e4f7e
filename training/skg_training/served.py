"""Stand-ins for the heavy modules, which export as ONNX Runtime's int8 and fused operators.

A CPU graph multiplies in int8. A GPU graph widens the same stored integers once, as it loads,
because the dynamic int8 operators would fall back to the CPU there.
"""

import copy

import torch
from torch import Tensor, nn
from torch.nn import functional as F
from torch.onnx.ops import symbolic

from .encoder import SelfAttention
from .network import Network
from .weights import quantize

SMALLEST_QUANTIZED = 30_000
# Seven bits: with eight, processors that lack VNNI saturate, and workers would disagree.
WEIGHT_LIMIT = 63


class Int8Linear(nn.Module):
    columns: Tensor
    scales: Tensor

    def __init__(self, linear: nn.Linear, cpu: bool) -> None:
        super().__init__()
        self.cpu_graph, self.bias = cpu, linear.bias
        rows, scales = quantize(linear.weight, WEIGHT_LIMIT)
        self.register_buffer("columns", rows.T.contiguous())
        self.register_buffer("scales", scales)

    def forward(self, x: Tensor) -> Tensor:
        if not self.cpu_graph:
            product = x @ (self.columns.float() * self.scales)
            return product if self.bias is None else product + self.bias
        return symbolic(
            "com.microsoft::DynamicQuantizeMatMul",
            (x, self.columns, self.scales, None, self.bias),
            dtype=x.dtype,
            shape=(*x.shape[:-1], len(self.scales)),
            version=1,
        )


class Int8Embedding(nn.Module):
    rows: Tensor
    scales: Tensor

    def __init__(self, embedding: nn.Embedding) -> None:
        super().__init__()
        rows, scales = quantize(embedding.weight, 127)
        self.register_buffer("rows", rows)
        self.register_buffer("scales", scales)

    def forward(self, ids: Tensor) -> Tensor:
        return F.embedding(ids, self.rows).float() * self.scales[ids][..., None]


class FusedAttention(nn.Module):
    """Takes no mask: a CPU graph is given one sentence a call, so nothing is padding."""

    def __init__(self, attention: SelfAttention) -> None:
        super().__init__()
        self.heads, self.qkv = attention.heads, attention.qkv

    def forward(self, x: Tensor, mask: Tensor) -> Tensor:
        return symbolic(
            "com.microsoft::MultiHeadAttention",
            self.qkv(x).split(x.shape[-1], -1),
            {"num_heads": self.heads},
            dtype=x.dtype,
            shape=x.shape,
            version=1,
        )


class QuickNorm(nn.Module):
    """Layer norm through InstanceNormalization, whose CPU kernel is ten times faster."""

    def __init__(self, norm: nn.LayerNorm) -> None:
        super().__init__()
        self.weight, self.bias, self.epsilon = norm.weight, norm.bias, norm.eps

    def forward(self, x: Tensor) -> Tensor:
        rows = x if x.ndim == 3 else x.reshape(1, -1, x.shape[-1])
        normal = symbolic(
            "InstanceNormalization",
            (rows, torch.ones(rows.shape[1]), torch.zeros(rows.shape[1])),
            {"epsilon": self.epsilon},
            dtype=x.dtype,
            shape=rows.shape,
        )
        scaled = (normal if x.ndim == 3 else normal.reshape(x.shape)) * self.weight
        return scaled if self.bias is None else scaled + self.bias


def served(network: Network, cpu: bool) -> Network:
    def swap(parent: nn.Module) -> None:
        for name, child in parent.named_children():
            swap(child)
            if isinstance(child, SelfAttention) and cpu:
                setattr(parent, name, FusedAttention(child))
            elif isinstance(child, nn.LayerNorm) and cpu:
                setattr(parent, name, QuickNorm(child))
            elif isinstance(child, nn.Linear) and child.weight.numel() >= SMALLEST_QUANTIZED:
                setattr(parent, name, Int8Linear(child, cpu))
            elif isinstance(child, nn.Embedding) and child.weight.numel() >= SMALLEST_QUANTIZED:
                setattr(parent, name, Int8Embedding(child))

    result = copy.deepcopy(network).eval()
    swap(result)
    return result

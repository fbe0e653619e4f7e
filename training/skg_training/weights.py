"""A model folder's weights: one safetensors file, with large matrices as integers and scales."""

from pathlib import Path

import torch
from safetensors.torch import load_file
from torch import Tensor

FILE = "weights.safetensors"


def quantize(matrix: Tensor, limit: int) -> tuple[Tensor, Tensor]:
    """Symmetric, with one scale a row: matrix ≈ integers × scales[:, None]."""
    scales = matrix.detach().abs().amax(1).clamp(min=1e-8) / limit
    return (matrix.detach() / scales[:, None]).round().to(torch.int8), scales


def read_weights(folder: Path, dither: bool = False) -> dict[str, Tensor]:
    """The weights as floats again, under the names that training uses.

    `dither` spreads each over the interval that it was rounded from. Without it, the small updates
    of a fine-tuning would all be rounded away again.
    """
    weights = load_file(folder / FILE)
    for name in [name for name in weights if name.endswith(".scales")]:
        owner = name.removesuffix(".scales")
        columns = weights.pop(f"{owner}.columns", None)
        rows = weights.pop(f"{owner}.rows") if columns is None else columns.T
        spread = torch.rand(rows.shape) - 0.5 if dither else 0
        weights[f"{owner}.weight"] = (rows.float() + spread) * weights.pop(name)[:, None]
    return weights

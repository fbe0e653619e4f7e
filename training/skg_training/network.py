"""What the loop and the exporter need from a network."""

from collections.abc import Callable
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from .weights import FILE

Batch = dict[str, Tensor]


@dataclass(frozen=True)
class Graph:
    """One ONNX graph: a function of the network and of its inputs."""

    run: Callable[..., tuple[Tensor, ...]]
    # For each input, an example and how many of its leading axes can have any size.
    inputs: dict[str, tuple[Tensor, int]]
    outputs: list[str]


def per_piece(*names: str) -> dict[str, tuple[Tensor, int]]:
    """Example inputs of shape [batch, pieces]."""
    return {name: (torch.ones(2, 24, dtype=torch.long), 2) for name in names}


class Network(nn.Module):
    weights_file = FILE
    targets: tuple[str, ...] = ("cpu", "gpu")

    def loss(self, batch: Batch, progress: float) -> Tensor:
        """`progress` runs from 0 to 1 over the whole training."""
        raise NotImplementedError

    def graphs(self) -> dict[str, Graph]:
        return {}

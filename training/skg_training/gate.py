"""A tiny convolutional tagger that says whether a sentence is worth the encoder's time."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from .encoder import Dropout, EncoderConfig
from .network import Batch, Graph, Network, per_piece

WIDTH = 48


class Gate(Network):
    weights_file = "gate.safetensors"
    targets = ("cpu",)

    def __init__(self, sizes: EncoderConfig) -> None:
        super().__init__()
        self.pieces = nn.Embedding(sizes.vocabulary, WIDTH, sparse=True)
        self.shapes = nn.Embedding(sizes.shapes, WIDTH)
        self.layers = nn.ModuleList(nn.Conv1d(WIDTH, WIDTH, 3, padding=1) for _ in range(3))
        self.dropout = Dropout(0.1)
        self.classify = nn.Conv1d(WIDTH, 1, 1)

    def start_from(self, pieces: Tensor) -> None:
        """Takes the principal components of the encoder's embeddings, so rare pieces start well."""
        centred = pieces - pieces.mean(0)
        reduced = centred @ torch.linalg.eigh(centred.T @ centred).eigenvectors[:, -WIDTH:]
        self.pieces.weight.data.copy_(reduced / reduced.std())

    def forward(self, ids: Tensor, shapes: Tensor) -> Tensor:
        """[batch, pieces]: the logit that each piece is part of a name. Padding changes nothing."""
        real = (ids != 0)[:, None]
        x = (self.dropout(self.pieces(ids)) + self.shapes(shapes)).transpose(1, 2) * real
        for layer in self.layers:
            x = (x + F.relu(layer(x))) * real
        logits: Tensor = self.classify(x).masked_fill(~real, -1e4)[:, 0]
        return logits

    def loss(self, batch: Batch, progress: float) -> Tensor:
        """named: (sentence, piece) rows. The sentence's own loss is on its highest piece."""
        logits = self(batch["ids"], batch["shapes"]).float()
        targets, real = torch.zeros_like(logits), batch["ids"] != 0
        if "named" in batch:
            targets[batch["named"].unbind(1)] = 1
        pieces = F.binary_cross_entropy_with_logits(logits[real], targets[real])
        return 5 * pieces + F.binary_cross_entropy_with_logits(logits.amax(1), targets.amax(1))

    def worth(self, ids: Tensor, shapes: Tensor) -> tuple[Tensor]:
        return (self(ids, shapes).amax(1).sigmoid(),)

    def graphs(self) -> dict[str, Graph]:
        return {"gate": Graph(Gate.worth, per_piece("ids", "shapes"), ["scores"])}

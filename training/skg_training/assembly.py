"""Builds a network from the `architecture` of a model.json, and gives it its starting weights."""

import re
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from .care import Care, CareConfig
from .encoder import BertEncoder, EncoderConfig
from .gate import Gate
from .masked_language import MaskedLanguage
from .modern_encoder import ModernEncoder
from .network import Network
from .scl_skg import SclSkg, SclSkgConfig
from .weights import FILE, read_weights

ENCODERS = {"bert": BertEncoder, "modernbert": ModernEncoder}


def snake(settings: dict[str, Any]) -> dict[str, Any]:
    return {re.sub("[A-Z]", lambda m: "_" + m[0].lower(), k): v for k, v in settings.items()}


def build(architecture: dict[str, Any]) -> Network:
    sizes, settings = EncoderConfig(**architecture["encoder"]), snake(architecture["settings"])
    encoder = ENCODERS[sizes.family]
    match architecture["network"]:
        case "scl-skg":
            return SclSkg(encoder(sizes), SclSkgConfig(**settings))
        case "care":
            return Care(encoder(sizes), CareConfig(**settings))
        case "mlm":
            return MaskedLanguage(encoder(sizes), settings["mask_id"])
        case "gate":
            return Gate(sizes)
    raise ValueError(f"unknown network {architecture['network']}")


def starting_weights(source: str) -> dict[str, Tensor]:
    if (Path(source) / FILE).exists():
        return read_weights(Path(source), dither=True)
    from .hub import encoder_weights  # Importing transformers takes seconds.

    return {f"encoder.{name}": value for name, value in encoder_weights(source).items()}


def initialise(network: Network, start: dict[str, Any]) -> None:
    weights = starting_weights(start["from"])
    if isinstance(network, Gate):
        return network.start_from(weights["encoder.pieces.weight"])
    if not start["keepHeads"]:
        weights = {name: value for name, value in weights.items() if name.startswith("encoder.")}
    # A word that joins the vocabulary starts as the mean of the pieces that used to spell it.
    known = weights["encoder.pieces.weight"][: start["knownPieces"]]
    added = [known[pieces].mean(0, keepdim=True) for pieces in start["newWords"]]
    weights["encoder.pieces.weight"] = torch.cat([known, *added])
    network.load_state_dict(weights, strict=False)


def freeze(network: Network, layers: int) -> None:
    """Leaves the pieces and the lowest layers as they are, which spares their backward pass."""
    tables = ["pieces", "positions", "norm"]
    lowest = tuple(f"encoder.{part}." for part in tables + [f"layers.{n}" for n in range(layers)])
    for name, parameter in network.named_parameters():
        parameter.requires_grad = not (layers and name.startswith(lowest))

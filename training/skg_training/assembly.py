"""Builds a network from the `architecture` of a model.json, and gives it its starting weights."""

import re
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from .care import Care, CareConfig
from .encoder import Encoder, EncoderConfig
from .gate import Gate
from .masked_language import MaskedLanguage
from .network import Network
from .scl_skg import SclSkg, SclSkgConfig
from .weights import FILE, read_weights


def snake(settings: dict[str, Any]) -> dict[str, Any]:
    return {re.sub("[A-Z]", lambda m: "_" + m[0].lower(), k): v for k, v in settings.items()}


def build(architecture: dict[str, Any]) -> Network:
    sizes, settings = EncoderConfig(**architecture["encoder"]), snake(architecture["settings"])
    match architecture["network"]:
        case "scl-skg":
            return SclSkg(Encoder(sizes), SclSkgConfig(**settings))
        case "care":
            return Care(Encoder(sizes), CareConfig(**settings))
        case "mlm":
            return MaskedLanguage(Encoder(sizes), settings["mask_id"])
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

"""The one file that knows Hugging Face's BERT format."""

from pathlib import Path
from typing import Any

import torch
from torch import Tensor
from transformers import AutoConfig, AutoModel, AutoTokenizer

LAYER_PARTS = {
    "mix": "attention.output.dense",
    "mix_norm": "attention.output.LayerNorm",
    "up": "intermediate.dense",
    "down": "output.dense",
    "down_norm": "output.LayerNorm",
}


def describe(name: str, folder: Path) -> dict[str, Any]:
    """Writes the encoder's tokenizer.json into the folder and returns its sizes."""
    config = AutoConfig.from_pretrained(name)
    if config.model_type != "bert":
        raise ValueError(f"{name} is a {config.model_type} model; only BERT encoders are supported")
    tokenizer: Any = AutoTokenizer.from_pretrained(name)
    tokenizer.backend_tokenizer.save(str(folder / "tokenizer.json"), pretty=False)
    return {
        "positions": config.max_position_embeddings,
        "width": config.hidden_size,
        "inner": config.intermediate_size,
        "heads": config.num_attention_heads,
        "layers": config.num_hidden_layers,
        "epsilon": config.layer_norm_eps,
    }


def encoder_weights(name: str) -> dict[str, Tensor]:
    """The published weights under our encoder's names."""
    model = AutoModel.from_pretrained(name)
    theirs = model.state_dict()
    ours = {
        "pieces.weight": theirs["embeddings.word_embeddings.weight"],
        # We only ever have one segment, so its embedding folds into the positions.
        "positions.weight": theirs["embeddings.position_embeddings.weight"]
        + theirs["embeddings.token_type_embeddings.weight"][0],
    }
    for kind in ("weight", "bias"):
        ours[f"norm.{kind}"] = theirs[f"embeddings.LayerNorm.{kind}"]
        for n in range(model.config.num_hidden_layers):
            layer = f"encoder.layer.{n}"
            ours[f"layers.{n}.attention.qkv.{kind}"] = torch.cat(
                [theirs[f"{layer}.attention.self.{p}.{kind}"] for p in ("query", "key", "value")]
            )
            for part, source in LAYER_PARTS.items():
                ours[f"layers.{n}.{part}.{kind}"] = theirs[f"{layer}.{source}.{kind}"]
    return ours

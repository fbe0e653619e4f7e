"""The one file that knows Hugging Face's formats."""

from pathlib import Path
from typing import Any

import torch
from torch import Tensor
from transformers import AutoConfig, AutoModel, AutoTokenizer

BERT_PARTS = {
    "mix": "attention.output.dense",
    "mix_norm": "attention.output.LayerNorm",
    "up": "intermediate.dense",
    "down": "output.dense",
    "down_norm": "output.LayerNorm",
}
MODERN_PARTS = {
    "embeddings.tok_embeddings": "pieces",
    "embeddings.norm": "norm",
    "attn_norm": "mix_norm",
    "attn.Wqkv": "qkv",
    "attn.Wo": "mix",
    "mlp_norm": "up_norm",
    "mlp.Wi": "up",
    "mlp.Wo": "down",
    "final_norm": "last_norm",
}

Weights = dict[str, Tensor]


def describe(name: str, folder: Path) -> dict[str, Any]:
    """Writes the encoder's tokenizer.json into the folder and returns its sizes."""
    config = AutoConfig.from_pretrained(name)
    if config.model_type not in RENAMERS:
        raise ValueError(f"{name} is a {config.model_type} model, not one of {list(RENAMERS)}")
    tokenizer: Any = AutoTokenizer.from_pretrained(name)
    tokenizer.backend_tokenizer.save(str(folder / "tokenizer.json"), pretty=False)
    return {
        "family": config.model_type,
        "positions": config.max_position_embeddings,
        "width": config.hidden_size,
        "inner": config.intermediate_size,
        "heads": config.num_attention_heads,
        "layers": config.num_hidden_layers,
        "epsilon": getattr(config, "norm_eps", None) or config.layer_norm_eps,
    }


def from_bert(theirs: Weights, layers: int) -> Weights:
    ours = {
        "pieces.weight": theirs["embeddings.word_embeddings.weight"],
        # We only ever have one segment, so its embedding folds into the positions.
        "positions.weight": theirs["embeddings.position_embeddings.weight"]
        + theirs["embeddings.token_type_embeddings.weight"][0],
    }
    for kind in ("weight", "bias"):
        ours[f"norm.{kind}"] = theirs[f"embeddings.LayerNorm.{kind}"]
        for n in range(layers):
            layer = f"encoder.layer.{n}"
            ours[f"layers.{n}.attention.qkv.{kind}"] = torch.cat(
                [theirs[f"{layer}.attention.self.{p}.{kind}"] for p in ("query", "key", "value")]
            )
            for part, source in BERT_PARTS.items():
                ours[f"layers.{n}.{part}.{kind}"] = theirs[f"{layer}.{source}.{kind}"]
    return ours


def from_modernbert(theirs: Weights, layers: int) -> Weights:
    for source, part in MODERN_PARTS.items():
        theirs = {name.replace(source, part): value for name, value in theirs.items()}
    return theirs


RENAMERS = {"bert": from_bert, "modernbert": from_modernbert}


def encoder_weights(name: str) -> Weights:
    """The published weights under our encoder's names."""
    model = AutoModel.from_pretrained(name)
    return RENAMERS[model.config.model_type](model.state_dict(), model.config.num_hidden_layers)

"""For the tests in Node: a tiny encoder to train on, and PyTorch's answers for each graph."""

import json
import sys
from pathlib import Path

import torch
from skg_training.assembly import build
from skg_training.weights import read_weights


def tiny_encoder(folder, words):
    from transformers import BertConfig, BertModel, BertTokenizer

    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *words]
    BertTokenizer(vocab={token: n for n, token in enumerate(tokens)}).save_pretrained(folder)
    sizes = dict(hidden_size=128, intermediate_size=256, num_attention_heads=4, num_hidden_layers=1)
    torch.manual_seed(0)
    BertModel(BertConfig(vocab_size=len(tokens), **sizes)).save_pretrained(folder)


def answers(folder):
    network = build(json.loads((folder / "work/plan.json").read_text())["architecture"]).eval()
    network.load_state_dict(read_weights(folder))
    ids = torch.tensor([[2, 5, 6, 7, 8, 9, 10, 3]])
    values = {
        "ids": ids,
        "shapes": ids + 1,
        "spans": torch.tensor([[0, 1, 1, 1], [0, 2, 6, 4]]),
        "pairs": torch.tensor([[0, 1, 1, 1, 4, 5, 2, 0], [0, 1, 1, 1, 2, 2, 1, 0]]),
    }
    for name, graph in network.graphs().items():
        inputs = {key: values[key] for key in graph.inputs}
        outputs = dict(zip(graph.outputs, graph.run(network, *inputs.values()), strict=True))
        values |= outputs
        plain = [
            {k: {"dims": v.shape, "data": v.flatten().tolist()} for k, v in tensors.items()}
            for tensors in (inputs, outputs)
        ]
        print(json.dumps([name, *plain]))


if sys.argv[1] == "encoder":
    tiny_encoder(sys.argv[2], sys.argv[3:])
else:
    answers(Path(sys.argv[2]))

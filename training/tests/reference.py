"""For the tests in Node: tiny encoders to train on, and PyTorch's answers for each graph."""

import json
import sys
from pathlib import Path

import torch
from skg_training.assembly import build
from skg_training.weights import read_weights


def tiny_encoders(folder, words):
    from tokenizers import ByteLevelBPETokenizer
    from transformers import AutoConfig, AutoModel, BertTokenizer, PreTrainedTokenizerFast

    special = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"]
    bytewise = ByteLevelBPETokenizer()
    bytewise.train_from_iterator([f" {word}" for word in words * 2], special_tokens=special)
    tokenizers = {
        "bert": BertTokenizer(vocab={token: n for n, token in enumerate(special + words)}),
        "modernbert": PreTrainedTokenizerFast(tokenizer_object=bytewise._tokenizer),
    }
    sizes = dict(hidden_size=128, intermediate_size=256, num_attention_heads=4, num_hidden_layers=1)
    for family, tokenizer in tokenizers.items():
        tokenizer.save_pretrained(folder / family)
        torch.manual_seed(0)
        config = AutoConfig.for_model(family, vocab_size=len(tokenizer), pad_token_id=0, **sizes)
        AutoModel.from_config(config).save_pretrained(folder / family)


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


if sys.argv[1] == "encoders":
    tiny_encoders(Path(sys.argv[2]), sys.argv[3:])
else:
    answers(Path(sys.argv[2]))

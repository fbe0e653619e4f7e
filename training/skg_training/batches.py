"""Examples, as TypeScript wrote them, into padded batches of like length."""

import json
import random
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch.nn.utils.rnn import pad_sequence

from .network import Batch

Example = dict[str, NDArray[Any]]
PER_PIECE = ("ids", "shapes")


def read_examples(file: Path) -> list[Example]:
    with file.open() as lines:
        return [{k: np.array(v, np.int32) for k, v in json.loads(line).items()} for line in lines]


def group(examples: list[Example], size: int, seed: int) -> list[list[Example]]:
    """Shuffled batches of `size` examples, sorted by length in pools to spare padding."""
    rng = random.Random(seed)
    shuffled, pool = rng.sample(examples, len(examples)), size * 100
    batches = []
    for start in range(0, len(shuffled), pool):
        ordered = sorted(shuffled[start : start + pool], key=lambda example: len(example["ids"]))
        batches += [ordered[at : at + size] for at in range(0, len(ordered), size)]
    rng.shuffle(batches)
    return batches


def collate(examples: list[Example]) -> Batch:
    """Pads per-piece fields. The others are rows, joined behind their sentence's number."""
    batch: Batch = {}
    for key in examples[0]:
        if key in PER_PIECE:
            batch[key] = pad_sequence([torch.from_numpy(e[key]) for e in examples], True).long()
        elif rows := [np.insert(e[key], 0, n, 1) for n, e in enumerate(examples) if len(e[key])]:
            batch[key] = torch.from_numpy(np.concatenate(rows)).long()
    return batch

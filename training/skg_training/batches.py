"""Examples, as TypeScript wrote them, into padded batches of like length."""

import json
import random
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch.nn.utils.rnn import pad_sequence
from torch.utils.data import DataLoader

from .network import Batch

Example = dict[str, NDArray[Any]]
PER_PIECE = ("ids", "shapes")


def parse(line: bytes) -> Example:
    return {key: np.array(value, np.int32) for key, value in json.loads(line).items()}


def length(line: bytes) -> int:
    """An example's `ids` come first, so its length shows without parsing it."""
    return line.count(b",", 0, line.index(b"]")) + 1


def group(lines: list[bytes], size: int, seed: int) -> list[list[bytes]]:
    """Shuffled batches of `size` examples, sorted by length in pools to spare padding."""
    rng = random.Random(seed)
    shuffled, pool = rng.sample(lines, len(lines)), size * 100
    batches = []
    for start in range(0, len(shuffled), pool):
        ordered = sorted(shuffled[start : start + pool], key=length)
        batches += [ordered[at : at + size] for at in range(0, len(ordered), size)]
    rng.shuffle(batches)
    return batches


def collate(lines: list[bytes]) -> Batch:
    """Pads per-piece fields. The others are rows, joined behind their sentence's number."""
    examples = [parse(line) for line in lines]
    batch: Batch = {}
    for key in examples[0]:
        if key in PER_PIECE:
            batch[key] = pad_sequence([torch.from_numpy(e[key]) for e in examples], True).long()
        elif rows := [np.insert(e[key], 0, n, 1) for n, e in enumerate(examples) if len(e[key])]:
            batch[key] = torch.from_numpy(np.concatenate(rows)).long()
    return batch


def read_batches(file: Path, size: int, seed: int, skip: int, helpers: int) -> Iterable[Batch]:
    """An epoch's batches after the first `skip`, made ahead by `helpers` other processes."""
    groups: Any = group(file.read_bytes().splitlines(), size, seed)[skip:]
    return DataLoader(groups, batch_size=None, collate_fn=collate, num_workers=helpers)

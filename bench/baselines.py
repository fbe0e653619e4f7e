"""Sentences a second of the papers' networks, and of our weights served without our runtime."""

import json
import os
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median
from typing import Any

import onnx
import onnxruntime
import torch
from onnxruntime.quantization import QuantType, quantize_dynamic
from skg_training.assembly import build
from skg_training.batches import collate, length
from skg_training.care import PairLinear
from skg_training.export import trace
from skg_training.network import Batch, Graph, per_piece
from skg_training.served import served
from skg_training.weights import read_weights
from torch import Tensor

model, examples_file, scratch = map(Path, sys.argv[1:4])
device = sys.argv[4]
examples = examples_file.read_bytes().splitlines()
description = json.loads((model / "model.json").read_text())
CORES = os.cpu_count() or 1
LABELS = {"entityTypes": 8, "relationTypes": 5}
BERT_BASE = description["architecture"]["encoder"] | {"width": 768, "inner": 3072, "layers": 12}


def rate(run: Callable[[Batch], object], some: list[bytes], size: int, threads: int = 1) -> float:
    """Batches are sorted by length, as anyone who cares for speed would."""
    ordered = sorted(some, key=length)
    batches = [collate(ordered[at : at + size]) for at in range(0, len(ordered), size)]
    seconds = []
    for _ in range(3):
        started = time.perf_counter()
        with ThreadPoolExecutor(threads) as pool:
            list(pool.map(torch.inference_mode()(run), batches))
        seconds.append(time.perf_counter() - started)
    return len(some) / median(seconds)


def in_torch(network: Any) -> Callable[[Batch], object]:
    def run(batch: Batch) -> None:
        if "spans" in batch:
            batch = {key: value.to(device) for key, value in batch.items()}
            hidden, scores = network.entities(batch["ids"], batch["shapes"], batch["spans"])
            scores.cpu()
            if "pairs" in batch:
                network.relations(hidden, batch["ids"], batch["pairs"])[0].cpu()

    return run


def session(graph: onnx.ModelProto | Path, threads: int) -> Any:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    source = str(graph) if isinstance(graph, Path) else graph.SerializeToString()
    return onnxruntime.InferenceSession(source, options)


def in_stock_onnx(network: Any) -> Callable[[Batch], object]:
    """A plain export and ONNX Runtime's own quantizer."""
    sessions = {}
    for name, graph in network.graphs().items():
        plain = trace(network, graph, fold=True)
        del plain.graph.value_info[:]
        quantize_dynamic(plain, scratch / f"{name}.onnx", weight_type=QuantType.QInt8)
        sessions[name] = session(scratch / f"{name}.onnx", CORES)

    def run(batch: Batch) -> None:
        feeds = {key: value.numpy() for key, value in batch.items()}
        if "spans" in feeds:
            given = {"ids": feeds["ids"], "shapes": feeds["shapes"], "spans": feeds["spans"]}
            hidden, _ = sessions["entities"].run(None, given)
            if "pairs" in feeds:
                given = {"hidden": hidden, "ids": feeds["ids"], "pairs": feeds["pairs"]}
                sessions["relations"].run(None, given)

    return run


def unsplit(self: PairLinear, a: Tensor, b: Tensor, cells: Tensor) -> Tensor:
    """As CARE's authors compute it: one linear map over every cell's joined vector."""
    assert self.cell is not None
    grid = (*a.shape[:2], a.shape[1], -1)
    joined = torch.cat(
        [a[:, :, None].expand(grid), b[:, None].expand(grid), cells.expand(grid)], -1
    )
    return joined @ torch.cat([self.left.weight, self.right.weight, self.cell.weight], 1).T


def network_of(name: str, encoder: dict[str, Any], **settings: object) -> Any:
    return build({"network": name, "encoder": encoder, "settings": LABELS | settings}).eval()


ours = network_of(
    "scl-skg", description["architecture"]["encoder"], **description["architecture"]["settings"]
)
ours.load_state_dict(read_weights(model))
if device == "cuda":
    half = in_torch(ours.half().cuda())
    best = max(rate(half, examples, size) for size in (128, 512, 1024))
    print(json.dumps({"our weights, PyTorch fp16": best}))
    sys.exit()

paper = network_of(
    "scl-skg", BERT_BASE, **description["architecture"]["settings"] | {"heads": "paper"}
)
care = network_of(
    "care", BERT_BASE, layers=3, kernel=3, distance=True, shared=True, coAttention=True, dropout=0
)
few = examples[::15]

rates = {"SCL-SKG as published": rate(in_torch(paper), few, 8)}
rates["CARE with its linear maps split"] = rate(lambda b: care(b["ids"], b["shapes"]), few, 1)
PairLinear.forward = unsplit  # type: ignore[method-assign]
rates["CARE as published"] = max(
    rate(lambda b: care(b["ids"], b["shapes"]), few, n) for n in (1, 8)
)
rates["our weights, PyTorch fp32"] = rate(in_torch(ours), examples, 32)
stock = in_stock_onnx(ours)
rates["our weights, stock ONNX Runtime int8"] = max(rate(stock, examples, n) for n in (8, 32))
encoder = Graph(
    lambda net, ids, shapes: (net.encoder(ids, shapes),), per_piece("ids", "shapes"), ["h"]
)
bare = session(trace(served(ours, cpu=True), encoder), 1)
rates["the bare encoder, fused int8, every sentence"] = rate(
    lambda b: bare.run(None, {"ids": b["ids"].numpy(), "shapes": b["shapes"].numpy()}),
    examples,
    1,
    CORES,
)
print(json.dumps(rates))

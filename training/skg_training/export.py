"""Writes a network's ONNX graphs. They hold no weights, but point into the safetensors file."""

import json
from pathlib import Path

import onnx
import onnxscript.optimizer
import torch
from safetensors.torch import save
from torch import Tensor, nn

from .network import Graph, Network
from .served import served


class Traced(nn.Module):
    def __init__(self, network: Network, graph: Graph) -> None:
        super().__init__()
        self.network, self.graph = network, graph

    def forward(self, *inputs: Tensor) -> tuple[Tensor, ...]:
        return self.graph.run(self.network, *inputs)


def trace(network: Network, graph: Graph, fold: bool = False) -> onnx.ModelProto:
    """`fold` lets the exporter fold weights into new constants, as it does by default."""
    axes = [
        dict.fromkeys(range(free), torch.export.Dim.DYNAMIC) for _, free in graph.inputs.values()
    ]
    program = torch.onnx.export(
        Traced(network, graph).eval(),
        tuple(example for example, _ in graph.inputs.values()),
        input_names=list(graph.inputs),
        output_names=graph.outputs,
        dynamic_shapes=(tuple(axes),),
        opset_version=20,
        optimize=fold,
        verbose=False,
    )
    assert program is not None
    # Folding nothing large keeps each weight under its own name, as the integers that we store.
    onnxscript.optimizer.optimize(program.model, input_size_limit=64, output_size_limit=64)
    model: onnx.ModelProto = program.model_proto
    # The exporter notes the source file and line of every node.
    for part in (model.graph, *model.graph.node, *model.graph.value_info, *model.graph.initializer):
        part.ClearField("metadata_props")
    return model


def point_at(model: onnx.ModelProto, weights: Path) -> None:
    with weights.open("rb") as file:
        size = int.from_bytes(file.read(8), "little")
        header = json.loads(file.read(size))
    for tensor in model.graph.initializer:
        if stored := header.get(tensor.name.removeprefix("network.")):
            start, end = stored["data_offsets"]
            onnx.external_data_helper.set_external_data(
                tensor, weights.name, 8 + size + start, end - start
            )
            tensor.ClearField("raw_data")


def export(network: Network, folder: Path) -> None:
    weights = folder / network.weights_file
    graphs = network.graphs()
    kept = served(network, cpu=True) if graphs else network
    weights.write_bytes(
        save({name: value.contiguous() for name, value in kept.state_dict().items()})
    )
    for target in network.targets:
        for name, graph in graphs.items():
            model = trace(served(network, cpu=target == "cpu"), graph)
            point_at(model, weights)
            (folder / f"{name}.{target}.onnx").write_bytes(model.SerializeToString())

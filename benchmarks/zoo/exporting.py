"""From a PyTorch module, or from its makers' package, to an ONNX model."""

import io
import tempfile
from collections.abc import Sequence
from importlib.metadata import distribution
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import onnx
import torch
from onnxruntime import quantization
from torch import Tensor, nn

from benchmarks.zoo.case import Feed

Axes = dict[str, dict[int, str]]


OPSET = 17


def published(package: str, path: str) -> onnx.ModelProto:
    return onnx.load(str(distribution(package).locate_file(path)))


def export(
    module: nn.Module,
    inputs: dict[str, Any],
    outputs: Sequence[str],
    axes: Axes | None = None,
    dynamo: bool = False,
    opset: int | None = None,
) -> onnx.ModelProto:
    """Exports with torch.export at `opset` or its default, or else with TorchScript at OPSET."""
    args = module.eval(), tuple(inputs.values())
    names = {"input_names": list(inputs), "output_names": list(outputs)}
    if dynamo:
        model = torch.onnx.export(*args, **names, opset_version=opset, verbose=False).model_proto
        for node in model.graph.node:
            del node.metadata_props[:]  # Stack traces, which hold local paths.
        return model
    file = io.BytesIO()
    torch.onnx.export(*args, file, **names, dynamic_axes=axes, opset_version=OPSET, dynamo=False)
    return onnx.load_from_string(file.getvalue())


def calibrate(module: nn.Module, batch: Tensor) -> None:
    """Gives an untrained network the batch-norm statistics of `batch`.

    The shifts are mostly positive: with half of all units off, a deep random network is chaotic
    and magnifies rounding errors far more than a trained one does.
    """
    module.eval()
    for norm in module.modules():
        if isinstance(norm, nn.BatchNorm2d):
            nn.init.uniform_(norm.weight, 0.5, 1.0)
            nn.init.normal_(norm.bias, 0.9, 0.2)
            norm.momentum = 1.0
            norm.train()
    module(batch)
    module.eval()


def quantize(model: onnx.ModelProto, feeds: Sequence[Feed], **options: Any) -> onnx.ModelProto:
    """Runs ONNX Runtime's static quantiser, which takes the activations' ranges from `feeds`."""
    remaining = iter(feeds)
    reader = SimpleNamespace(get_next=lambda: next(remaining, None))
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "model.onnx")
        quantization.quantize_static(model, path, reader, **options)
        return onnx.load(path)

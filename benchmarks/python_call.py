"""Times calls of models that do next to nothing: from C, from Python and in ONNX Runtime."""

import itertools
import json
import subprocess
import tempfile
import timeit
from typing import Any

import numpy as np
import onnx
import onnx.parser
import onnxruntime

import sylvite
from benchmarks.engines import SYLVITE

CALLS = 500
ROUNDS = 20

# The outputs' declared extent, and the lengths that the inputs take in turn.
SHAPES = {
    "As in the last call": ("n", [4]),
    "Likewise, but the call reports the outputs'": ("?", [4]),
    "New in each call": ("n", [3, 4]),
}


def make_model(count: int, output_extent: str) -> onnx.ModelProto:
    inputs = ", ".join(f"float[n] x{i}" for i in range(count))
    outputs = ", ".join(f"float[{output_extent}] y{i}" for i in range(count))
    nodes = " ".join(f"y{i} = Neg(x{i})" for i in range(count))
    graph = f"negate ({inputs}) => ({outputs}) {{ {nodes} }}"
    return onnx.parser.parse_model('<ir_version: 10, opset_import: ["": 17]>' + graph)


def microseconds(session: Any, count: int, lengths: list[int]) -> float:
    """The mean of a round of calls, whose inputs take each length in turn."""
    feeds = itertools.cycle(
        [{f"x{i}": np.ones(n, np.float32) for i in range(count)} for n in lengths]
    )
    return 1e6 * timeit.timeit(lambda: session.run(None, next(feeds)), number=CALLS) / CALLS


def native_microseconds(model: onnx.ModelProto) -> float:
    with tempfile.NamedTemporaryFile(suffix=".onnx") as file:
        onnx.save(model, file.name)
        command = [str(SYLVITE), "bench", file.name, "--dim", "n=1..4", "--json"]
        return 1e3 * float(json.loads(subprocess.check_output(command))["min_ms"])


def main() -> None:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    print("| Shapes | Inputs, outputs | From C, µs | From Python, µs | ONNX Runtime, µs |")
    print("|---|---|---:|---:|---:|")
    for (shapes, (extent, lengths)), count in itertools.product(SHAPES.items(), (1, 3, 8)):
        model = make_model(count, extent)
        native = native_microseconds(model)
        sessions = [
            sylvite.compile(model),
            onnxruntime.InferenceSession(model.SerializeToString(), options),
        ]
        rounds = [[microseconds(s, count, lengths) for s in sessions] for _ in range(ROUNDS)]
        ours, peers = np.min(rounds, axis=0)
        print(f"| {shapes} | {count}, {count} | {native:.1f} | {ours:.1f} | {peers:.1f} |")


if __name__ == "__main__":
    main()

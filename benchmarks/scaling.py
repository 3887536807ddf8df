"""Runs small models at a size and at ten times that, and prints how time and workspace grow."""

import argparse
import json
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import onnx
import onnx.parser

from benchmarks.engines import SYLVITE
from benchmarks.options import cpu_name, positive

FACTOR = 10
HEADER = '<ir_version: 10, opset_import: ["" : 21]>'

# The number of trips is an input's length, so the workspace is planned.
SCAN_OUTPUT = """
scan_output (float[n] steps, float[64] row) => (float[trips, 64] rows) {
  shape = Shape(steps)
  limit = Squeeze(shape)
  last, rows = Loop(limit, "", row) <body = trip (int64 i, bool go, float[64] old)
      => (bool again, float[64] new, float[64] kept) {
    again = Identity(go)
    new = Add(old, row)
    kept = Identity(new)
  }>
}"""

# Only the data says when it stops, so the result grows in the arena.
CONCAT = """
concat (int64 last, float[1, 64] row) => (float[length, 64] rows) {
  start = Constant<value = bool {1}>()
  rows = Loop("", start, row) <body = trip (int64 i, bool go, float[?, 64] old)
      => (bool again, float[?, 64] new) {
    again = Less(i, last)
    new = Concat<axis = 0>(old, row)
  }>
}"""

UNIQUE = """
unique (int64[n] x) => (int64[m] values, int64[m] first, int64[n] inverse, int64[m] counts) {
  values, first, inverse, counts = Unique(x)
}"""


@dataclass(frozen=True)
class Workload:
    name: str
    graph: str
    inputs: Callable[[int], list[np.ndarray]]  # For a size.


WORKLOADS = (
    Workload(
        "Loop with a scan output",
        SCAN_OUTPUT,
        lambda size: [np.zeros(size, np.float32), np.ones(64, np.float32)],
    ),
    Workload(
        "Loop that appends until told to stop",
        CONCAT,
        lambda size: [np.array(size - 1, np.int64), np.ones((1, 64), np.float32)],
    ),
    Workload("Unique", UNIQUE, lambda size: [np.random.default_rng(0).integers(size, size=size)]),
)


def measure(workload: Workload, size: int) -> tuple[float, int]:
    """The least time of a call in ms, and the least workspace that serves it."""
    model = onnx.parser.parse_model(HEADER + workload.graph)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        onnx.save(model, folder / "model.onnx")
        for index, array in enumerate(workload.inputs(size)):
            tensor = onnx.numpy_helper.from_array(array, model.graph.input[index].name)
            onnx.save_tensor(tensor, folder / f"input_{index}.pb")
        command = [str(SYLVITE), "bench", str(folder / "model.onnx"), "--data", name, "--json"]
        result = json.loads(subprocess.check_output(command))
    return result["min_ms"], result["workspace_bytes"]


def table_row(workload: Workload, size: int) -> str:
    time, memory = measure(workload, size)
    long_time, long_memory = measure(workload, FACTOR * size)
    return (
        f"| {workload.name} | {size} | {time:.3f} | {long_time:.3f} | {long_time / time:.1f}x "
        f"| {memory} | {long_memory} | {long_memory / memory:.1f}x |"
    )


def main() -> None:
    parser = argparse.ArgumentParser(prog="scaling", description=__doc__)
    parser.add_argument("sizes", nargs="*", type=positive, default=[300, 1000], metavar="N")
    sizes = parser.parse_args().sizes
    try:
        rows = [table_row(workload, size) for workload in WORKLOADS for size in sizes]
    except subprocess.CalledProcessError as error:
        sys.exit(f"error: {error}")
    print(f"{cpu_name()}; one thread; least time of a call.\n")
    print("| Model | N | ms at N | at 10N | Ratio | Workspace bytes at N | at 10N | Ratio |")
    print("| --- |" + " ---: |" * 7)
    print("\n".join(rows))


if __name__ == "__main__":
    main()

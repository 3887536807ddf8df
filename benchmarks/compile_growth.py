"""Compiles models at a size and at ten times that, and prints how time and memory grow."""

import argparse
import multiprocessing
import os
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
import onnx
import onnx.parser

from benchmarks.engines import SYLVITE

FACTOR = 10


def chain(link: str, count: int, shape: str, width: int = 0) -> onnx.ModelProto:
    """In `link`, @ is its own number and # the next. It may use weights w@ of `width` squared."""
    nodes = " ".join(link.replace("@", str(i)).replace("#", str(i + 1)) for i in range(count))
    model = onnx.parser.parse_model(
        '<ir_version: 10, opset_import: ["": 21]>'
        f"g (float[{shape}] x0, bool go) => (x{count}) {{ {nodes} }}"
    )
    numbers = np.random.default_rng(1)
    for i in range(count if width else 0):
        weights = numbers.random((width, width), np.float32)
        model.graph.initializer.append(onnx.numpy_helper.from_array(weights, f"w{i}"))
    return model


BLOCK = "m@ = MatMul(x@, w@) r@ = Relu(m@) s@ = Softmax(r@) x# = Add(s@, x@)"
BRANCH = """x# = If(go) <then_branch = t () => (a@) { a@ = Neg(x@) },
                         else_branch = e () => (b@) { b@ = Softmax(x@) }>"""
MODELS: dict[str, Callable[[int], onnx.ModelProto]] = {
    "2,000 elementwise nodes": lambda n: chain("t@ = Abs(x@) x# = Sub(t@, x0)", 1000 * n, "4,64"),
    "100 blocks of 4 nodes": lambda n: chain(BLOCK, 100 * n, "4,16", 16),
    "The same with dynamic rows": lambda n: chain(BLOCK, 100 * n, "rows,16", 16),
    "100 Ifs": lambda n: chain(BRANCH, 100 * n, "4,16"),
    "100 MB in 6 weights": lambda n: chain("x# = MatMul(x@, w@)", 6 * n, "4,2048", 2048),
    "100 MB in one weight": lambda n: chain(
        "x# = MatMul(x@, w@)", 1, f"4,{(width := int(5000 * n**0.5))}", width
    ),
}


def save(title: str, scale: int, path: Path) -> None:
    onnx.save(MODELS[title](scale), path)


def measure(title: str, scale: int) -> tuple[float, float]:
    """Seconds of CPU time with an empty kernel cache, and the peak in MB."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "model.onnx")
        # In another process, since a child's peak starts from its parent's.
        maker = multiprocessing.Process(target=save, args=(title, scale, path))
        maker.start()
        maker.join()
        command = [str(SYLVITE), "compile", str(path), "-o", folder]
        environment = os.environ | {"SYLVITE_CACHE": folder}
        child = subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(child.pid, 0)
    if status != 0:
        raise SystemExit(f"error: {title} does not compile")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6


def main() -> None:
    argparse.ArgumentParser(prog="compile_growth", description=__doc__).parse_args()
    subprocess.run([SYLVITE, "targets"], check=True, stdout=subprocess.DEVNULL)  # Builds it.
    print("| Model | CPU, s | At ten times | Ratio | Peak, MB | At ten times | Ratio |")
    print("| --- | ---: | ---: | ---: | ---: | ---: | ---: |")
    for title in MODELS:
        (time, peak), (later, higher) = measure(title, 1), measure(title, FACTOR)
        print(
            f"| {title} | {time:.1f} | {later:.1f} | {later / time:.1f}x "
            f"| {peak:.0f} | {higher:.0f} | {higher / peak:.1f}x |",
            flush=True,
        )


if __name__ == "__main__":
    main()

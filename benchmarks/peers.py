"""The runtimes that benchmarks/compare times Sylvite against."""

import math
import sys
import time
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path

import numpy as np

from benchmarks.engines import Tensors, Turn, check_outputs, onnxruntime_session, read_tensors

Run = Callable[[], list[np.ndarray]]
Bind = Callable[[Tensors], Run]  # Sets the inputs once, outside the timed call.

TURN_SECONDS = 1.0
LEAST_CALLS = 10


def load_onnxruntime(model: Path, threads: int) -> Bind:
    session = onnxruntime_session(model, threads)
    return lambda feed: lambda: session.run(None, feed)


def load_openvino(model: Path, threads: int) -> Bind:
    # OpenVINO sends usage data unless it fails to import its sender.
    sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]
    import openvino as ov

    settings = {
        "PERFORMANCE_HINT": "LATENCY",
        "INFERENCE_PRECISION_HINT": "f32",
        "INFERENCE_NUM_THREADS": threads,
    }
    request = ov.Core().compile_model(model, "CPU", settings).create_infer_request()

    def bind(feed: Tensors) -> Run:
        for name, array in feed.items():
            request.set_tensor(name, ov.Tensor(array))
        return lambda: list(request.infer(share_outputs=True).values())

    return bind


# A new peer is a loader and a line here.
PEERS = {
    f"ONNX Runtime {version('onnxruntime')}": load_onnxruntime,
    f"OpenVINO {version('openvino')}": load_openvino,
}


def least_ms(run: Run) -> float:
    least, calls, end = math.inf, 0, time.perf_counter() + TURN_SECONDS
    while calls < LEAST_CALLS or time.perf_counter() < end:
        start = time.perf_counter()
        run()
        least = min(least, time.perf_counter() - start)
        calls += 1
    return 1e3 * least


def prepare_peer(peer: str, case: Path, threads: int) -> Turn:
    bind = PEERS[peer](case / "model.onnx", threads)
    check_outputs(peer, case, lambda data: bind(read_tensors(data, "input"))())
    run = bind(read_tensors(case / "test_data_set_0", "input"))
    return lambda: least_ms(run)

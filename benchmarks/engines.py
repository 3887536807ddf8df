"""Reads a zoo case, and starts Sylvite or ONNX Runtime on it."""

import json
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
import onnx
import onnxruntime as ort

Tensors = dict[str, np.ndarray]
Turn = Callable[[], float]  # Times many calls on data set 0, and returns the least, in ms.

SYLVITE = Path(__file__).parent.parent / "sylvite"


class WrongOutputError(Exception):
    pass


def read_tensors(folder: Path, kind: str) -> Tensors:
    count = len(list(folder.glob(f"{kind}_*.pb")))
    tensors = [onnx.load_tensor(folder / f"{kind}_{index}.pb") for index in range(count)]
    return {tensor.name: onnx.numpy_helper.to_array(tensor).copy() for tensor in tensors}


def is_close(got: np.ndarray, want: np.ndarray, limits: dict[str, float]) -> bool:
    if got.shape != want.shape or got.dtype != want.dtype:
        return False
    if want.dtype.kind != "f":
        return bool(np.array_equal(got, want))
    if limits["l2"] and np.linalg.norm(got - want) > limits["l2"] * np.linalg.norm(want):
        return False
    return bool(np.allclose(got, want, rtol=limits["rtol"], atol=limits["atol"]))


def check_outputs(engine: str, case: Path, run: Callable[[Path], list[np.ndarray]]) -> None:
    """Holds what `run` gives for each data set to the tolerances in case.json."""
    limits = json.loads((case / "case.json").read_text())
    for data in sorted(case.glob("test_data_set_*")):
        got, want = run(data), list(read_tensors(data, "output").values())
        if len(got) != len(want) or not all(map(is_close, got, want, [limits] * len(want))):
            raise WrongOutputError(f"{engine} gives wrong outputs for {data}")


def prepare_sylvite(case: Path, threads: int) -> Turn:
    def call(command: str, data: Path, *flags: str) -> bytes:
        common = [str(case / "model.onnx"), "--data", str(data), "--threads", str(threads)]
        return subprocess.check_output([str(SYLVITE), command, *common, *flags])

    def run(data: Path) -> list[np.ndarray]:
        with tempfile.TemporaryDirectory() as folder:
            call("run", data, "-o", folder)
            return list(read_tensors(Path(folder), "output").values())

    check_outputs("Sylvite", case, run)
    return lambda: float(json.loads(call("bench", case / "test_data_set_0", "--json"))["min_ms"])


def onnxruntime_session(model: Path, threads: int) -> ort.InferenceSession:
    options = ort.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 3
    # Otherwise idle workers keep spinning into the next engine's turn.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    return ort.InferenceSession(model, options, ["CPUExecutionProvider"])

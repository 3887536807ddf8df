"""Exports a program, and writes it as a case for `sylvite test`."""

import contextlib
import io
import json

import numpy as np
import onnx
import onnxruntime
import torch

from tests.pytorch_programs.program import SIZES

EXPORTERS = ["dynamo", "torchscript"]
TOLERANCE = {"rtol": 1e-3, "atol": 1e-4}


def load_exporter():
    torch.onnx.export(torch.nn.ReLU().eval(), (torch.ones(2),), dynamo=True, verbose=False)


def export(program, exporter, path):
    inputs, axes = program.inputs(SIZES[0]), program.dynamic_axes()
    names = [f"x{i}" for i in range(len(inputs))]
    if exporter == "dynamo":
        options = {"dynamic_shapes": (tuple(axes),)}
    else:
        options = {"dynamic_axes": dict(zip(names, axes, strict=True))}
    with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
        torch.onnx.export(
            program, inputs, path, input_names=names, dynamo=exporter == "dynamo", **options
        )


def agree(got, want):
    return len(got) == len(want) and all(
        a.shape == b.shape and a.dtype == b.dtype and np.allclose(a, b, equal_nan=True, **TOLERANCE)
        for a, b in zip(got, want, strict=True)
    )


def run_onnx_runtime(path, feed):
    """Gives None if it refuses the file or the inputs."""
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.intra_op_num_threads, options.log_severity_level = 1, 4
    try:
        return onnxruntime.InferenceSession(path, options).run(None, feed)
    except Exception:
        return None


def write_case(program, exporter, folder, is_faithful):
    """Says whether the file is faithful, so that ONNX Runtime gives PyTorch's results at each size.

    The results to expect are PyTorch's. Where a file is known not to be faithful, they are ONNX
    Runtime's, at the sizes that it runs.
    """
    folder.mkdir(parents=True)
    path = folder / "model.onnx"
    try:
        export(program, exporter, path)
    except Exception:
        return False
    (folder / "case.json").write_text(json.dumps(TOLERANCE))
    used = [value.name for value in onnx.load(path, load_external_data=False).graph.input]
    all_agree = True
    for number, sizes in enumerate(SIZES):
        inputs = program.inputs(sizes)
        feed = {name: inputs[int(name[1:])].numpy().copy() for name in used}
        with torch.no_grad():
            want = [value.numpy() for value in torch.utils._pytree.tree_leaves(program(*inputs))]
        oracle = run_onnx_runtime(path, feed)
        if oracle is None or not agree(oracle, want):
            all_agree = False
            want = want if is_faithful else oracle
        if want is None:
            continue
        data = folder / f"test_data_set_{number}"
        data.mkdir()
        for role, values in ("input", feed.values()), ("output", want):
            for k, value in enumerate(values):
                onnx.save_tensor(onnx.numpy_helper.from_array(value), data / f"{role}_{k}.pb")
    return all_agree

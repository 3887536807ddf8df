"""Checks one model: step by step against the oracle, and then bit for bit against itself."""

import os
import subprocess
import tempfile
from pathlib import Path

import onnx

from tests.random_models import compare, departures, oracle

TRIAL = Path(__file__).parents[2] / "bazel-out/host-fastbuild/bin/tests/random_models/trial"


class Failure(Exception):
    """`stage` stays the same while a model shrinks."""

    def __init__(self, stage, text):
        super().__init__(f"{stage}: {text}")
        self.stage = stage


class Discarded(Exception):
    pass


def results_of(model, names, data, stage):
    """`stage` is a way of trial.cc's."""
    path, folder = data.parent / "trial.onnx", data.parent / stage
    onnx.save(model.proto(names), path)
    command = [TRIAL, path, data, folder, stage]
    # The kernels are not worth keeping.
    environment = os.environ | {"RUNFILES_DIR": f"{TRIAL}.runfiles", "SYLVITE_CACHE": data.parent}
    try:
        process = subprocess.run(command, capture_output=True, env=environment, timeout=120)
    except subprocess.TimeoutExpired as error:
        raise Failure(stage, "it takes too long") from error
    if process.returncode != 0:
        message = process.stderr.decode(errors="replace").strip()
        raise Failure(f"{stage}, status {process.returncode}", message)
    files = [onnx.load_tensor(folder / f"output_{i}.pb") for i in range(len(names))]
    return dict(zip(names, map(onnx.numpy_helper.to_array, files), strict=True))


def check_step(step, ours, model):
    """The oracle gets Sylvite's own inputs, so that no difference of a last bit can grow."""
    node = step.nodes[-1]
    inputs, got = ([ours[name] for name in names] for names in (step.inputs, step.outputs))

    def fault_against(engine):
        pairs = zip(got, engine(step, ours, model.opset), strict=True)
        faults = (compare.other_values(*pair, node.op_type, inputs) for pair in pairs)
        return next(filter(None, faults), None)

    try:
        fault = fault_against(oracle.onnx_runtime)
    except oracle.Refused as error:
        raise Discarded("the oracle refuses what an open question led to") from error
    settings = {each.name: onnx.helper.get_attribute_value(each) for each in node.attribute}
    if fault is None or departures.open_question(node.op_type, settings, inputs, got):
        return
    # The reference evaluator is the specification's own, and so decides where it has an answer.
    try:
        if fault_against(oracle.reference) is None:
            return
    except (oracle.Refused, ValueError):
        pass
    raise Failure(f"oracle, {node.op_type}", f"{step.outputs}: {fault}")


def check(model, targets):
    with tempfile.TemporaryDirectory() as folder:
        data = model.save(Path(folder))
        ours = model.values | results_of(model, model.computed(), data, "plain")
        for step in model.steps:
            check_step(step, ours, model)
        for target in targets:
            for name, got in results_of(model, model.outputs, data, target).items():
                if fault := compare.other_bits(got, ours[name]):
                    raise Failure(target, f"{name}: {fault}")

"""Checks one model: step by step against the oracle, and then bit for bit against itself."""

import contextlib
import os
import subprocess
import tempfile
from pathlib import Path

import numpy as np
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


def results_of(model, names, folder, stage):
    """`stage` is a way of trial.cc's."""
    data, path, results = model.save(folder), folder / "trial.onnx", folder / stage
    onnx.save(model.proto(names), path)
    command = [TRIAL, path, data, results, stage]
    # The kernels are not worth keeping.
    environment = os.environ | {"RUNFILES_DIR": f"{TRIAL}.runfiles", "SYLVITE_CACHE": folder}
    try:
        process = subprocess.run(command, capture_output=True, env=environment, timeout=120)
    except subprocess.TimeoutExpired as error:
        raise Failure(stage, "it takes too long") from error
    if process.returncode != 0:
        message = process.stderr.decode(errors="replace").strip()
        raise Failure(f"{stage}, status {process.returncode}", message)
    files = [onnx.load_tensor(results / f"output_{i}.pb") for i in range(len(names))]
    return dict(zip(names, map(onnx.numpy_helper.to_array, files), strict=True))


def ask_oracle(step, ours, model):
    try:
        return oracle.onnx_runtime(step, ours, model.opset)
    except oracle.Refused as error:
        raise Discarded("the oracle refuses what a last bit or an open question led to") from error


def check_step(step, ours, model):
    """The oracle gets Sylvite's own inputs, so that no difference of a last bit can grow."""
    node = step.nodes[-1]
    inputs, got = ([ours[name] for name in names] for names in (step.inputs, step.outputs))

    reach = None
    if node.op_type == "Conv":
        magnitudes = {name: np.abs(ours[name]) for name in step.inputs}
        (reach,) = ask_oracle(step, magnitudes, model)

    def fault_against(*answers):
        faults = (
            compare.other_values(result, wanted, node.op_type, inputs, reach)
            for result, *wanted in zip(got, *answers, strict=True)
        )
        return next(filter(None, faults), None)

    answer = ask_oracle(step, ours, model)
    fault = fault_against(answer)
    settings = {each.name: onnx.helper.get_attribute_value(each) for each in node.attribute}
    if fault is None or departures.open_question(node.op_type, settings, inputs, got):
        return
    # The reference evaluator is the specification's own, and so decides where it has an answer.
    with contextlib.suppress(oracle.Refused, ValueError):
        fault = fault_against(answer, oracle.reference(step, ours, model.opset))
    if fault:
        raise Failure(f"oracle, {node.op_type}", f"{step.outputs}: {fault}")


def evaluate(model, folder):
    return model.values | results_of(model, model.computed(), folder, "plain")


def check_refusal(model, folder):
    """Discards the model if the oracle too refuses the first step that Sylvite does."""
    ours = model.values
    for count, step in enumerate(model.steps, 1):
        ask_oracle(step, ours, model)
        start = model.replace(steps=model.steps[:count], outputs=step.outputs)
        ours = evaluate(start, folder / str(count))
        check_step(step, ours, model)


def check(model, targets):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        try:
            ours = evaluate(model, folder)
        except Failure as failure:
            if failure.stage == "plain, status 1":
                check_refusal(model, folder)
            raise
        for step in model.steps:
            check_step(step, ours, model)
        for target in targets:
            for output, got in results_of(model, model.outputs, folder, target).items():
                if fault := compare.other_bits(got, ours[output]):
                    raise Failure(target, f"{output}: {fault}")

"""Runs one step in ONNX Runtime, or in ONNX's reference evaluator."""

import numpy as np
import onnx
import onnxruntime
from onnx.reference import ReferenceEvaluator

from tests.random_models.model import declare, wrap

onnxruntime.set_default_logger_severity(4)


class Refused(Exception):
    """The step is invalid, or the oracle has no kernel for it."""


def alone(step, values, opset):
    inputs = [declare(name, values[name], values[name].shape) for name in step.inputs]
    outputs = [onnx.ValueInfoProto(name=name) for name in step.outputs]
    graph = onnx.helper.make_graph(step.nodes, "step", inputs, outputs)
    return wrap(graph, opset), {name: values[name] for name in step.inputs}


def onnx_runtime(step, values, opset):
    model, feeds = alone(step, values, opset)
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.intra_op_num_threads = 1
    options.log_severity_level = 4
    try:
        session = onnxruntime.InferenceSession(model.SerializeToString(), options)
        # A result can share the memory of an input.
        return [np.array(result) for result in session.run(None, feeds)]
    except Exception as error:
        raise Refused(error) from error


def reference(step, values, opset):
    model, feeds = alone(step, values, opset)
    try:
        return [np.array(result) for result in ReferenceEvaluator(model).run(None, feeds)]
    except Exception as error:
        raise Refused(error) from error

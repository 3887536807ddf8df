"""A random model as steps, with the value that each name had when it was made."""

import dataclasses
from dataclasses import dataclass, field

import numpy as np
import onnx
from onnx import helper, numpy_helper

IR_VERSION = 11


@dataclass
class Step:
    """Nodes that the oracle runs together. Only tensors of NumPy's types pass between steps."""

    nodes: list
    inputs: list
    outputs: list


def onnx_type(dtype):
    return helper.np_dtype_to_tensor_dtype(np.dtype(dtype))


def declare(name, array, shape):
    return helper.make_tensor_value_info(name, onnx_type(array.dtype), shape)


def ml_opset(opset):
    """The newer has TreeEnsemble in place of the two older operators."""
    return 5 if opset >= 23 else 3


def wrap(graph, opset):
    domains = {"": opset, "ai.onnx.ml": ml_opset(opset), "com.microsoft": 1}
    imports = [helper.make_opsetid(*each) for each in domains.items()]
    return helper.make_model(graph, opset_imports=imports, ir_version=IR_VERSION)


@dataclass
class Model:
    opset: int
    values: dict = field(default_factory=dict)
    inputs: dict = field(default_factory=dict)  # Their declared shapes. Other sources are constant.
    steps: list = field(default_factory=list)
    outputs: list = field(default_factory=list)
    declared: dict = field(default_factory=dict)  # Shapes of computed values, which may be wrong.

    def computed(self):
        return [name for step in self.steps for name in step.outputs]

    def sources(self):
        read = [name for step in self.steps for name in step.inputs] + self.outputs
        computed = set(self.computed())
        return [name for name in dict.fromkeys(read) if name not in computed]

    def feeds(self):
        return [name for name in self.sources() if name in self.inputs]

    def size(self):
        return sum(len(step.nodes) for step in self.steps)

    def proto(self, outputs=None):
        constants = [name for name in self.sources() if name not in self.inputs]
        outputs = outputs or self.outputs
        annotated = [
            name for name in self.computed() if name in self.declared and name not in outputs
        ]
        graph = helper.make_graph(
            [node for step in self.steps for node in step.nodes],
            "random",
            [declare(name, self.values[name], self.inputs[name]) for name in self.feeds()],
            [declare(name, self.values[name], self.declared.get(name)) for name in outputs],
            [numpy_helper.from_array(self.values[name], name) for name in constants],
            value_info=[
                declare(name, self.values[name], self.declared[name]) for name in annotated
            ],
        )
        return wrap(graph, self.opset)

    def save(self, folder):
        """As a case for `sylvite test`, with what the oracle gave."""
        data = folder / "test_data_set_0"
        data.mkdir(parents=True, exist_ok=True)
        onnx.save(self.proto(), folder / "model.onnx")
        for kind, names in (("input", self.feeds()), ("output", self.outputs)):
            for i, name in enumerate(names):
                tensor = numpy_helper.from_array(self.values[name], name)
                onnx.save_tensor(tensor, data / f"{kind}_{i}.pb")
        return data

    def replace(self, **changes):
        return dataclasses.replace(self, **changes)

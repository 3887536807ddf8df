"""Sylvite as an onnx.backend. This module alone needs the onnx package."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import onnx
from onnx import helper
from onnx.backend import base

import sylvite


class BackendRep(base.BackendRep):
    def __init__(self, model: sylvite.Model) -> None:
        self.model = model

    def run(self, inputs: Any, **options: Any) -> tuple[Any, ...]:
        """Takes a dict, a list in the order of the model's inputs, or a lone array."""
        if not isinstance(inputs, Mapping):
            names = [arg.name for arg in self.model.get_inputs()]
            values = inputs if isinstance(inputs, list | tuple) else [inputs]
            if len(values) > len(names):
                fault = f"the model takes {len(names)} inputs, but was given {len(values)}"
                raise sylvite.RunError(fault)
            inputs = dict(zip(names, values, strict=False))
        outputs = base.namedtupledict("Outputs", [arg.name for arg in self.model.get_outputs()])
        return outputs(*self.model.run(None, inputs, **options))


class Backend(base.Backend):
    @classmethod
    def supports_device(cls, device: str) -> bool:
        return device.partition(":")[0] == "CPU"

    @classmethod
    def prepare(cls, model: onnx.ModelProto, device: str = "CPU", **options: Any) -> BackendRep:
        """`options` are those of `sylvite.compile`."""
        if not cls.supports_device(device):
            raise sylvite.CompileError(f"Sylvite runs on the CPU, not on {device}")
        # BackendTest passes on the tolerances of its `test_kwargs`.
        options = {key: value for key, value in options.items() if key not in ("rtol", "atol")}
        return BackendRep(sylvite.compile(model, **options))

    @classmethod
    def run_node(
        cls,
        node: onnx.NodeProto,
        inputs: Sequence[Any],
        device: str = "CPU",
        outputs_info: Any = None,
        opset_version: int = onnx.defs.onnx_opset_version(),
        **options: Any,
    ) -> tuple[Any, ...]:
        """Takes an array for each input that the node names."""
        feed = dict(zip(filter(None, node.input), map(np.asarray, inputs), strict=True))
        takes = [
            helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(x.dtype), x.shape)
            for name, x in feed.items()
        ]
        gives = [helper.make_empty_tensor_value_info(name) for name in node.output if name]
        graph = helper.make_graph([node], node.op_type, takes, gives)
        model = helper.make_model(
            graph, opset_imports=[helper.make_opsetid(node.domain, opset_version)]
        )
        return cls.prepare(model, device, **options).run(feed)


is_compatible = Backend.is_compatible
prepare = Backend.prepare
run_model = Backend.run_model
run_node = Backend.run_node
supports_device = Backend.supports_device

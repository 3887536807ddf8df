"""A compiled model, with the methods of ONNX Runtime's InferenceSession."""

from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import Any

import numpy as np

from sylvite._call import Call
from sylvite._errors import no_such
from sylvite._library import Library, Role, text_of
from sylvite._ports import Array, read_ports
from sylvite._values import (
    NodeArg,
    TensorValue,
    group_inputs,
    group_outputs,
    pack_inputs,
    unpack_outputs,
)


class Model:
    """What `sylvite.compile` returns. Threads may share one, unless it has state."""

    def __init__(self, library: Library) -> None:
        self._library = library
        inputs, outputs, members = read_ports(library.description)
        self._pointers: dict[int, int] = {}
        state = {}
        if inputs and inputs[-1].role == Role.STATE:
            port = inputs.pop()
            struct = np.zeros(port.shape_for({}), port.dtype)
            self._pointers[port.offset] = struct.ctypes.data
            state = {
                m.name: np.ndarray(m.shape_for({}), m.dtype, struct, m.offset) for m in members
            }
        self._state = MappingProxyType(state)

        self._input_ports, self._output_ports = inputs, outputs
        self._inputs, self._outputs = group_inputs(inputs), group_outputs(outputs)
        self._input_names = dict.fromkeys(value.arg.name for value in self._inputs).keys()
        self._output_places = {value.arg.name: i for i, value in enumerate(self._outputs)}
        self._takes_tensors = all(isinstance(value, TensorValue) for value in self._inputs)
        self._gives_tensors = all(isinstance(value, TensorValue) for value in self._outputs)
        self._idle: list[Call] = []

    @property
    def target(self) -> str:
        return text_of(self._library.description.target)

    @property
    def state(self) -> Mapping[str, Array]:
        """The arrays that pass from call to call, by their inputs' names. They start as zeros."""
        return self._state

    def get_inputs(self) -> list[NodeArg]:
        return [value.arg for value in self._inputs]

    def get_outputs(self) -> list[NodeArg]:
        return [value.arg for value in self._outputs]

    def run(
        self, output_names: Sequence[str] | None, input_feed: Mapping[str, Any], *, seed: int = 0
    ) -> list[Any]:
        """Gives the named outputs, or all of them if none is named. Raises RunError."""
        if self._takes_tensors and input_feed.keys() == self._input_names:
            arrays = [input_feed[name] for name in self._input_names]
        else:
            arrays = pack_inputs(self._inputs, input_feed)
        try:
            places = [self._output_places[name] for name in output_names] if output_names else None
        except KeyError as error:
            raise no_such("output", error.args[0], self._output_places) from None

        try:
            call = self._idle.pop()
        except IndexError:
            call = Call(self._library, self._input_ports, self._output_ports, self._pointers)
        try:
            results = call.run(arrays, seed)
        finally:
            self._idle.append(call)

        if not self._gives_tensors:
            results = unpack_outputs(self._outputs, results)
        return [results[i] for i in places] if places else results

"""A compiled model, with the methods of ONNX Runtime's InferenceSession."""

import itertools
import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from types import MappingProxyType
from typing import Any

import numpy as np

from sylvite._call import Call, UnequalAxes
from sylvite._errors import LoadError, RunError, no_such
from sylvite._library import WORKSPACE_ALIGNMENT, Library, Role, text_of
from sylvite._ports import Array, read_ports
from sylvite._values import (
    NodeArg,
    TensorValue,
    group_inputs,
    group_outputs,
    pack_inputs,
    unpack_outputs,
)

# What a successful call adds to its seed, as docs/library.md states.
_SEED_STEP = 1 << 32
# Calls that overlap in time start their random streams this far apart.
_STREAM_SPACING = 1 << 52


def _aligned_zeros(size: int) -> Array:
    """Vectors load faster from a cache whose rows start at cache lines."""
    memory = np.zeros(size + WORKSPACE_ALIGNMENT, np.uint8)
    return memory[-memory.ctypes.data % WORKSPACE_ALIGNMENT :][:size]


class Model:
    """What `compile` and `load` return. Threads may share one, unless it has state."""

    def __init__(
        self,
        library: Library,
        build: Callable[[list[str]], Library] | None = None,
        parted: Sequence[str] = (),
        struct: Array | None = None,
    ) -> None:
        """`build` compiles the model with the given names parted. `struct` is another's state."""
        self._library, self._build, self._parted = library, build, parted
        # It has one more name parted, and is made once a call needs that.
        self._successor: Model | None = None
        inputs, outputs, members = read_ports(library.description)
        self._pointers: dict[int, int] = {}
        state = {}
        if inputs and inputs[-1].role == Role.STATE:
            port = inputs.pop()
            if struct is None:
                struct = _aligned_zeros(port.shape_for({})[0] * port.dtype.itemsize)
            self._pointers[port.offset] = struct.ctypes.data
            state = {
                m.name: np.ndarray(m.shape_for({}), m.dtype, struct, m.offset) for m in members
            }
        self._struct = struct
        self._to_reset = [state[m.name] for m in members if m.role != Role.CACHE]
        self._state = MappingProxyType(state)

        self._input_ports, self._output_ports = inputs, outputs
        self._inputs, self._outputs = group_inputs(inputs), group_outputs(outputs)
        self._input_names = dict.fromkeys(value.arg.name for value in self._inputs).keys()
        self._output_places = {value.arg.name: i for i, value in enumerate(self._outputs)}
        self._takes_tensors = all(isinstance(value, TensorValue) for value in self._inputs)
        self._gives_tensors = all(isinstance(value, TensorValue) for value in self._outputs)
        self._idle: list[Call] = []
        self._first_seeds = itertools.count(0, _STREAM_SPACING)

    @property
    def target(self) -> str:
        return text_of(self._library.description.target)

    @property
    def state(self) -> Mapping[str, Array]:
        """The arrays that pass from call to call, by their inputs' names. They start as zeros.

        The length of a cache is a scalar with the name of its dimension.
        """
        return self._state

    def reset(self) -> None:
        """Starts again: each cache becomes empty, and all other state becomes zeros."""
        for array in self._to_reset:
            array[...] = 0

    def get_inputs(self) -> list[NodeArg]:
        return [value.arg for value in self._inputs]

    def get_outputs(self) -> list[NodeArg]:
        return [value.arg for value in self._outputs]

    def run(
        self,
        output_names: Sequence[str] | None,
        input_feed: Mapping[str, Any],
        *,
        seed: int | None = None,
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
            call = Call(
                self._library,
                self._input_ports,
                self._output_ports,
                self._pointers,
                next(self._first_seeds),
            )
        try:
            results = call.run(arrays, seed)
        except UnequalAxes as unequal:
            return self._run_parted(unequal, call, output_names, input_feed, seed)
        finally:
            self._idle.append(call)

        if not self._gives_tensors:
            results = unpack_outputs(self._outputs, results)
        return [results[i] for i in places] if places else results

    def _run_parted(
        self,
        unequal: UnequalAxes,
        call: Call,
        output_names: Sequence[str] | None,
        input_feed: Mapping[str, Any],
        seed: int | None,
    ) -> list[Any]:
        if self._build is None:
            raise unequal.error from None
        if self._successor is None:
            parted = [*self._parted, unequal.name]
            self._successor = Model(self._build(parted), self._build, parted, self._struct)
        seed = call.seed if seed is None else seed
        try:
            results = self._successor.run(output_names, input_feed, seed=seed)
        except RunError as error:
            # The graph does need the axes to be equal.
            raise (unequal.error if error.status == unequal.error.status else error) from None
        call.seed = seed + _SEED_STEP
        return results


def load(path: str | os.PathLike[str], *, threads: int = 1) -> Model:
    """Loads what `sylvite compile --emit shared` has written. Raises LoadError."""
    if threads < 1:
        raise LoadError(f"threads must be at least 1, but is {threads}")
    library = Library(Path(path), threads)
    if library.chosen_target is None:
        raise LoadError(
            f"{os.fspath(path)} is for {text_of(library.description.target)}, and this CPU lacks "
            "features of that; compile it with another --target"
        )
    return Model(library)

"""Calls a library with an array for each port. A small model's time is mostly spent here."""

from collections.abc import Sequence
from ctypes import byref, c_int64, c_size_t, sizeof
from threading import get_ident, main_thread
from typing import Any

import numpy as np
from numpy import empty, ndarray

from sylvite import _library
from sylvite._errors import RunError, bad_input
from sylvite._library import Library, text_of
from sylvite._ports import Dimension, Port

# `_word_at(id(array) + _DATA).value` is PyArray_DATA of NumPy's C interface. It is several times as
# fast as `array.ctypes.data`.
_DATA = object.__basicsize__
_word_at = c_size_t.from_address
_WORD = sizeof(c_size_t)


class UnequalAxes(Exception):
    """Axes that share `name` differ. That is `error`, unless the graph lets them."""

    def __init__(self, name: str, error: RunError) -> None:
        self.name, self.error = name, error


class Call:
    """Serves one thread at a time. It keeps its workspace, and what the last shapes imply."""

    def __init__(
        self,
        library: Library,
        inputs: list[Port],
        outputs: list[Port],
        pointers: dict[int, int],
        seed: int,
    ) -> None:
        """`pointers` are the fields of the inputs struct that never change, by their offsets."""
        model = library.description
        self._measure, self._run = model.workspace_bytes, model.run
        self._run_interruptibly = library.run_interruptibly
        self._copies_inputs = model.reuses_inputs != 0
        self._context = _library.Context.from_buffer_copy(library.context)
        self.seed = seed
        structs = [
            (c_int64 * (size // 8 + 1))() for size in (model.inputs_bytes, model.outputs_bytes)
        ]
        self._arguments = (byref(self._context), byref(structs[0]), byref(structs[1]))
        self._inputs, self._outputs = (memoryview(words).cast("B").cast("P") for words in structs)
        self._dimensions = memoryview(structs[0]).cast("B").cast("q")
        for offset, pointer in pointers.items():
            self._inputs[offset // _WORD] = pointer
        self._workspace = empty(0, np.uint8)

        self._input_ports, self._output_ports = inputs, outputs
        self._takes = [(i, port.offset // _WORD, port.dtype) for i, port in enumerate(inputs)]
        self._tensors = [
            (i, port.dtype, _library.Tensor.from_buffer(structs[1], port.offset))
            for i, port in enumerate(outputs)
            if port.extents is None
        ]
        # For each of those: what the last call reported, and that part of the workspace.
        self._views: dict[int, tuple[bytes, Any]] = {}
        self._masks = [(i, port.mask) for i, port in enumerate(outputs) if port.mask]
        self._shapes: list[tuple[int, ...]] | None = None
        self._gives = [
            (i, port.offset // _WORD, port.dtype, port.shape_for({}))
            for i, port in enumerate(outputs)
            if port.extents is not None
        ]
        self._dynamic_axes = [
            (shape, axis, extent)
            for i, _, _, shape in self._gives
            for axis, extent in enumerate(outputs[i].extents or ())
            if isinstance(extent, Dimension)
        ]

    @property
    def seed(self) -> int:
        """That of the next call, unless it is given one."""
        return self._context.seed

    @seed.setter
    def seed(self, seed: int) -> None:
        self._context.seed = seed

    def run(self, values: list[Any], seed: int | None) -> list[Any]:
        while (results := self._try(values, seed)) is None:
            pass
        return results

    def _try(self, values: list[Any], seed: int | None) -> list[Any] | None:
        """Gives None if the call must be made again."""
        inputs, outputs = self._inputs, self._outputs
        if self._copies_inputs:
            values = [p.to_array(v).copy() for p, v in zip(self._input_ports, values, strict=True)]
        shapes = []
        for i, word, dtype in self._takes:
            array = values[i]
            if not (
                type(array) is ndarray
                and array.dtype is dtype
                and (flags := array.flags).c_contiguous
                and flags.aligned
            ):
                array = values[i] = self._input_ports[i].to_array(array)
            inputs[word] = _word_at(id(array) + _DATA).value
            shapes.append(array.shape)
        if shapes != self._shapes:
            self._prepare(shapes)

        results: list[Any] = [None] * len(self._output_ports)
        for i, word, dtype, shape in self._gives:
            array = results[i] = empty(shape, dtype)
            outputs[word] = _word_at(id(array) + _DATA).value
        if seed is not None:
            self._context.seed = seed
        # Python handles Ctrl-C in its main thread, and only once the library has returned.
        run = self._run_interruptibly if get_ident() == main_thread().ident else self._run
        if status := run(*self._arguments):
            if status == _library.WORKSPACE_TOO_SMALL:
                # Doubling keeps the tries few when one tensor after another asks for more.
                context = self._context
                self._allocate(max(context.workspace_needed, 2 * context.workspace_bytes))
            elif status != _library.STOPPED:  # A handler that raises nothing lets the call go on.
                raise self._failure(status)
            return None

        for i, dtype, tensor in self._tensors:
            last, view = self._views[i]
            if (report := bytes(tensor)) != last:
                start = tensor.data - _word_at(id(self._workspace) + _DATA).value
                view = ndarray(tensor.dims[: tensor.rank], dtype, self._workspace, start)
                self._views[i] = report, view
            results[i] = view.copy()
        for i, mask in self._masks:
            results[i].view(np.uint8)[...] &= mask
        return results

    def _prepare(self, shapes: list[tuple[int, ...]]) -> None:
        self._shapes = None
        sizes = _bind_dimensions(self._input_ports, shapes)
        for dimension, size in sizes.items():
            self._dimensions[dimension.word] = size
        for shape, axis, dimension in self._dynamic_axes:
            shape[axis] = sizes[dimension]
        needed = self._measure(self._arguments[1], self._context.threads)
        if needed > self._context.workspace_bytes or not self._context.workspace:
            self._allocate(needed)
        self._shapes = shapes

    def _allocate(self, size: int) -> None:
        self._workspace = empty(size + _library.WORKSPACE_ALIGNMENT, np.uint8)
        start = self._workspace.ctypes.data
        self._context.workspace = start + -start % _library.WORKSPACE_ALIGNMENT
        self._context.workspace_bytes = size
        for i, _, tensor in self._tensors:
            tensor.data = None
            self._views[i] = b"", None

    def _failure(self, status: int) -> RunError:
        name, node = _library.STATUS_NAMES[status], text_of(self._context.failed_node)
        message = f"{text_of(self._context.message)} ({name})"
        return RunError(f"{node}: {message}" if node else message, name, node)


def _bind_dimensions(ports: list[Port], shapes: list[tuple[int, ...]]) -> dict[Dimension, int]:
    sizes: dict[Dimension, int] = {}
    for i, shape in enumerate(shapes):
        port = ports[i]
        if len(shape) != port.rank:
            raise _bad_shape(port, shape)
        for axis, extent in enumerate(port.extents or ()):
            size = shape[axis]
            if isinstance(extent, int):
                if extent != size:
                    raise _bad_shape(port, shape)
            elif not extent.min <= size <= extent.max:
                raise _bad_shape(
                    port, shape, f": {extent.name} must be in {extent.min}..{extent.max}"
                )
            elif sizes.setdefault(extent, size) != size:
                error = _bad_shape(port, shape, f": {extent.name} is already {sizes[extent]}")
                raise UnequalAxes(extent.name, error)
    return sizes


def _bad_shape(port: Port, shape: Sequence[int], reason: str = "") -> RunError:
    want, got = (",".join(map(str, extents)) for extents in (port.shape, shape))
    return bad_input(port.name, f"must have the shape [{want}], but has [{got}]{reason}")

"""ONNX's values, each of which is one port or several, as sylvite.h lays them out."""

import itertools
import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from sylvite._errors import bad_input, no_such
from sylvite._library import MAX_RANK, Role
from sylvite._ports import Array, Dimension, Port


@dataclass(frozen=True)
class NodeArg:
    """An input or an output. An extent is a number, a dimension's name, or None if unknown."""

    name: str
    type: str  # As in "tensor(float)" and "optional(seq(tensor(int64)))".
    shape: list[int | str | None]


class Value(Protocol):
    ports: list[Port]
    arg: NodeArg

    def pack(self, value: Any) -> list[Array | None]:
        """Gives an array for each port, or None where its contents do not matter."""

    def unpack(self, arrays: list[Array]) -> Any: ...


class TensorValue:
    def __init__(self, port: Port) -> None:
        self.ports = [port]
        self.arg = NodeArg(port.name, f"tensor({port.type_name})", port.shape)

    def pack(self, value: Any) -> list[Array | None]:
        return [self.ports[0].to_array(value)]

    def unpack(self, arrays: list[Array]) -> Array:
        return arrays[0]


class TextValue:
    def __init__(self, port: Port) -> None:
        self.ports = [port]
        self.arg = NodeArg(port.name, "tensor(string)", port.shape[:-1])

    def pack(self, value: Any) -> list[Array | None]:
        items = np.asarray(value, object)
        strings = [item.encode() if isinstance(item, str) else item for item in items.flat]
        if not all(isinstance(string, bytes) and 0 not in string for string in strings):
            raise bad_input(self.arg.name, "must hold strings, with no zero bytes in them")
        *_, room = self.ports[0].extents or ()
        least, most = (room.min, room.max) if isinstance(room, Dimension) else (room, room)
        width = max([least, *map(len, strings)])
        if width > most:
            fault = f"has a string of {width} bytes, but its width is at most {most}"
            raise bad_input(self.arg.name, fault)
        return [np.array(strings, f"S{width}").view(np.uint8).reshape(*items.shape, width)]

    def unpack(self, arrays: list[Array]) -> Array:
        *shape, width = arrays[0].shape
        rows = arrays[0].reshape(math.prod(shape), width)
        strings = [row.tobytes().partition(b"\0")[0].decode(errors="replace") for row in rows]
        return np.array(strings, object).reshape(shape)


class SequenceValue:
    def __init__(self, elements: Port, layout: Port) -> None:
        self.ports = [elements, layout]
        self.arg = NodeArg(elements.name, f"seq(tensor({elements.type_name}))", [])

    def pack(self, value: Any) -> list[Array | None]:
        if not isinstance(value, list | tuple):
            raise bad_input(self.arg.name, "must be a list of arrays")
        tensors = [self.ports[0].to_array(tensor) for tensor in value]
        layout = np.zeros((len(tensors), 2 + MAX_RANK), np.int64)
        start = 0
        for row, tensor in zip(layout, tensors, strict=True):
            if tensor.ndim > MAX_RANK:
                raise bad_input(self.arg.name, f"has a tensor of more than {MAX_RANK} axes")
            row[: 2 + tensor.ndim] = (start, tensor.ndim, *tensor.shape)
            start += tensor.size
        return [np.concatenate([np.empty(0, self.ports[0].dtype), *tensors], axis=None), layout]

    def unpack(self, arrays: list[Array]) -> list[Array]:
        elements, layout = arrays
        return [
            elements[start : start + math.prod(dims[:rank])].reshape(dims[:rank])
            for start, rank, *dims in layout.tolist()
        ]


class MapValue:
    def __init__(self, keys: Value, values: Value) -> None:
        self._keys, self._values = keys, values
        self.ports = keys.ports + values.ports
        self.arg = NodeArg(keys.arg.name, f"map({keys.ports[0].type_name},{values.arg.type})", [])

    def pack(self, value: Any) -> list[Array | None]:
        if not isinstance(value, Mapping):
            raise bad_input(self.arg.name, "must be a dict")
        return self._keys.pack(list(value)) + self._values.pack(list(value.values()))

    def unpack(self, arrays: list[Array]) -> dict[Any, Any]:
        keys, values = self._keys.unpack(arrays[:1]), self._values.unpack(arrays[1:])
        return dict(zip(keys.tolist(), values.tolist(), strict=True))


class FrameValue:
    """A camera's frame is one array, as OpenCV has it. NV12 has its U and V below its Y."""

    def __init__(self, size: Port, planes: list[Port]) -> None:
        self.ports = [size, *planes]
        _, height, width, depth = size.shape
        rows = None if len(planes) == 2 else height
        self.arg = NodeArg(size.name, "tensor(uint8)", [rows, width, 3][: 3 if depth == 3 else 2])

    def pack(self, value: Any) -> list[Array | None]:
        size, *planes = self.ports
        frame, depth, is_nv12 = size.to_array(value), size.shape[3], len(planes) == 2
        if frame.ndim == 2:
            frame = frame[..., None]
        if frame.shape[2:] != (depth,) or (is_nv12 and len(frame) % 3):
            form = "height*3/2,width" if is_nv12 else "height,width" + ",3" * (depth == 3)
            fault = f"must be a frame, [{form}], but has the shape {list(np.shape(value))}"
            raise bad_input(size.name, fault)
        height, width = len(frame) // 3 * 2 if is_nv12 else len(frame), frame.shape[1]
        rows = frame.reshape(len(frame), width * frame.shape[2])
        parts = zip(planes, (rows[:height], rows[height:]), strict=False)
        empty = np.empty((0, height, width, frame.shape[2]), np.uint8)
        return [empty, *(_with_least_pitch(port, part) for port, part in parts)]

    def unpack(self, arrays: list[Array]) -> Any:
        raise AssertionError("a frame is never an output")


def _with_least_pitch(port: Port, rows: Array) -> Array:
    missing = port.shape_for({})[1] - rows.shape[1]
    return np.pad(rows, [(0, 0), (0, missing)]) if missing > 0 else rows


class OptionalValue:
    def __init__(self, present: Port, inner: Value) -> None:
        self._inner = inner
        self.ports = [present, *inner.ports]
        self.arg = NodeArg(present.name, f"optional({inner.arg.type})", inner.arg.shape)

    def pack(self, value: Any) -> list[Array | None]:
        if value is None:
            return [np.array(False), *(None for _ in self._inner.ports)]
        return [np.array(True), *self._inner.pack(value)]

    def unpack(self, arrays: list[Array]) -> Any:
        return self._inner.unpack(arrays[1:]) if arrays[0] else None


def pack_inputs(values: list[Value], feed: Mapping[str, Any]) -> list[Array]:
    """Gives an array for each port. Zeros stand in for what is absent."""
    names = [value.arg.name for value in values]
    if unknown := feed.keys() - names:
        raise no_such("input", min(map(str, unknown)), names)
    packed: list[tuple[Port, Array | None]] = []
    for name, value in zip(names, values, strict=True):
        if feed.get(name) is None and not isinstance(value, OptionalValue):
            raise bad_input(name, "is missing")
        packed += zip(value.ports, value.pack(feed.get(name)), strict=True)
    sizes = {
        extent: size
        for port, array in packed
        if array is not None
        for extent, size in zip(port.extents or (), array.shape, strict=False)
        if isinstance(extent, Dimension)
    }
    return [np.zeros(p.shape_for(sizes), p.dtype) if a is None else a for p, a in packed]


def unpack_outputs(values: list[Value], arrays: list[Array]) -> list[Any]:
    rest = iter(arrays)
    return [value.unpack([next(rest) for _ in value.ports]) for value in values]


def group_inputs(ports: list[Port]) -> list[Value]:
    return [_input_of(list(group)) for _, group in itertools.groupby(ports, lambda port: port.name)]


def _input_of(ports: list[Port]) -> Value:
    """Two whole values of one name are a map's keys and values."""
    if ports[0].role == Role.FRAME:
        return FrameValue(ports[0], ports[1:])
    values = group_outputs(ports)
    return MapValue(*values) if len(values) == 2 else values[0]


def group_outputs(ports: list[Port]) -> list[Value]:
    rest = iter(ports)

    def starting_at(port: Port) -> Value:
        match port.role:
            case Role.PRESENT:
                return OptionalValue(port, starting_at(next(rest)))
            case Role.ELEMENTS:
                return SequenceValue(port, next(rest))
            case Role.TEXT:
                return TextValue(port)
        return TensorValue(port)

    return [starting_at(port) for port in rest]

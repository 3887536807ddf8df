"""The plain tensors that a library takes and gives."""

from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from sylvite import _library
from sylvite._errors import LoadError, bad_input
from sylvite._library import Role, text_of

Array: TypeAlias = NDArray[Any]

# By sylvite_type: the name in ONNX, and the type in NumPy or its name in ml_dtypes.
_TYPES: dict[int, tuple[str, Any]] = {
    1: ("float", np.float32),
    2: ("uint8", np.uint8),
    3: ("int8", np.int8),
    4: ("uint16", np.uint16),
    5: ("int16", np.int16),
    6: ("int32", np.int32),
    7: ("int64", np.int64),
    9: ("bool", np.bool_),
    10: ("float16", np.float16),
    11: ("double", np.float64),
    12: ("uint32", np.uint32),
    13: ("uint64", np.uint64),
    16: ("bfloat16", "bfloat16"),
    17: ("float8e4m3fn", "float8_e4m3fn"),
    18: ("float8e4m3fnuz", "float8_e4m3fnuz"),
    19: ("float8e5m2", "float8_e5m2"),
    20: ("float8e5m2fnuz", "float8_e5m2fnuz"),
    21: ("uint4", "uint4"),
    22: ("int4", "int4"),
    23: ("float4e2m1", "float4_e2m1fn"),
    24: ("float8e8m0", "float8_e8m0fnu"),
    25: ("uint2", "uint2"),
    26: ("int2", "int2"),
    27: ("float6e2m3", "float6_e2m3fn"),
    28: ("float6e3m2", "float6_e3m2fn"),
}

# The bits of a byte that these types use. ml_dtypes expects the others to be zero.
_MASKS = {21: 0xF, 22: 0xF, 23: 0xF, 25: 0x3, 26: 0x3, 27: 0x3F, 28: 0x3F}


@dataclass(frozen=True, eq=False, slots=True)
class Dimension:
    name: str
    word: int  # Its place in the inputs struct, in 8 bytes.
    min: int
    max: int


@dataclass(frozen=True, slots=True)
class Port:
    name: str
    offset: int
    role: Role
    type_name: str
    dtype: np.dtype[Any]
    mask: int | None
    rank: int
    extents: tuple[int | Dimension, ...] | None  # None if the call reports them.

    @property
    def shape(self) -> list[int | str | None]:
        if self.extents is None:
            return [None] * self.rank
        return [e.name if isinstance(e, Dimension) else e for e in self.extents]

    def shape_for(self, sizes: dict[Dimension, int]) -> list[int]:
        """A dimension that is not among `sizes` is at its least."""
        return [e if isinstance(e, int) else sizes.get(e, e.min) for e in self.extents or ()]

    def to_array(self, value: Any) -> Array:
        """Gives `value` dense and aligned. Only Python's own numbers change their type."""
        try:
            array = np.asarray(value)
            if isinstance(value, list | tuple | int | float) and not isinstance(value, np.generic):
                is_whole = "int" in self.type_name or self.type_name == "string"
                kinds = "b" if self.dtype.kind == "b" else "biu" if is_whole else "biuf"
                if array.size == 0 or array.dtype.kind in kinds:
                    exact, array = array, np.array(value, self.dtype)
                    # NumPy wraps its own integers, and ml_dtypes wraps any.
                    if is_whole and (wrapped := exact[_as_numbers(array) != exact]).size:
                        raise OverflowError(f"{wrapped[0]} is out of its range")
        except (ValueError, OverflowError) as error:
            raise bad_input(self.name, f"must be {self.dtype}: {error}") from None
        if array.dtype != self.dtype:
            raise bad_input(self.name, f"must be {self.dtype}, but is {array.dtype}")
        return array if array.flags.c_contiguous and array.flags.aligned else array.copy()


def _as_numbers(integers: Array) -> Array:
    """NumPy compares its own integers exactly, whatever their types."""
    return integers if integers.dtype.kind in "iu" else integers.astype(np.int8)


def _small_type(name: str) -> Any:
    """A board may do without ml_dtypes, which has no wheels for some."""
    try:
        import ml_dtypes
    except ImportError:
        raise LoadError(f"the model takes or gives {name}; pip install ml_dtypes") from None
    return getattr(ml_dtypes, name)


def read_ports(model: _library.Description) -> tuple[list[Port], list[Port], list[Port]]:
    """Gives the inputs, the outputs and the members of the state."""
    dimensions = [
        Dimension(text_of(d.name), d.offset // 8, d.min, d.max)
        for d in (pointer.contents for pointer in model.dimensions[: model.dimension_count])
    ]

    def extent(number: int) -> int | Dimension:
        return number if number >= 0 else dimensions[-1 - number]

    def read(port: _library.Port) -> Port:
        type_name, dtype = _TYPES[port.type]
        is_pointer = port.field == _library.FIELD_POINTER
        return Port(
            name=text_of(port.name),
            offset=port.offset,
            role=Role(port.role),
            type_name="string" if port.role == Role.TEXT else type_name,
            dtype=np.dtype(_small_type(dtype) if isinstance(dtype, str) else dtype),
            mask=_MASKS.get(port.type),
            rank=port.rank,
            extents=tuple(map(extent, port.extents[: port.rank])) if is_pointer else None,
        )

    return (
        [read(port.contents) for port in model.inputs[: model.input_count]],
        [read(port.contents) for port in model.outputs[: model.output_count]],
        [read(port.contents) for port in model.states[: model.state_count]],
    )

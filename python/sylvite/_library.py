"""The declarations of sylvite.h, and a compiled model's shared library."""

import ctypes
import enum
import os
import tempfile
import weakref
from ctypes import POINTER, c_char_p, c_int, c_int32, c_int64, c_size_t, c_uint64, c_void_p
from pathlib import Path
from typing import Any

from sylvite._errors import LoadError
from sylvite._library_file import find_model_name

WORKSPACE_ALIGNMENT = 64
MAX_RANK = 16
FIELD_POINTER = 0
WORKSPACE_TOO_SMALL = 5
STOPPED = 7
STATUS_NAMES = (
    "OK",
    "bad CPU",
    "bad argument",
    "bad index",
    "over bound",
    "workspace too small",
    "overflow",
    "stopped",
)


class Role(enum.IntEnum):
    TENSOR = 0
    PRESENT = 1
    ELEMENTS = 2
    LAYOUT = 3
    STATE = 4
    TEXT = 5
    CACHE = 6
    FRAME = 7
    PIXELS = 8
    CHROMA = 9


class Context(ctypes.Structure):
    _fields_ = (
        ("size", c_size_t),
        ("workspace", c_void_p),
        ("workspace_bytes", c_size_t),
        ("parallel_for", c_void_p),
        ("pool", c_void_p),
        ("threads", c_int32),
        ("seed", c_uint64),
        ("failed_node", c_char_p),
        ("message", c_char_p),
        ("workspace_needed", c_size_t),
        ("stop", c_int32),
    )


class Tensor(ctypes.Structure):
    _fields_ = (
        ("data", c_void_p),
        ("capacity", c_size_t),
        ("bytes", c_size_t),
        ("rank", c_int64),
        ("dims", c_int64 * MAX_RANK),
    )


class Dimension(ctypes.Structure):
    _fields_ = (("name", c_char_p), ("offset", c_size_t), ("min", c_int64), ("max", c_int64))


class Port(ctypes.Structure):
    _fields_ = (
        ("name", c_char_p),
        ("offset", c_size_t),
        ("field", c_int32),
        ("type", c_int32),
        ("element_bits", c_int32),
        ("rank", c_int32),
        ("extents", POINTER(c_int64)),
        ("role", c_int32),
    )


class Description(ctypes.Structure):
    """A sylvite_model. ctypes releases the GIL around a CFUNCTYPE."""

    _fields_ = (
        ("size", c_size_t),
        ("name", c_char_p),
        ("target", c_char_p),
        ("input_count", c_size_t),
        ("inputs", POINTER(POINTER(Port))),
        ("output_count", c_size_t),
        ("outputs", POINTER(POINTER(Port))),
        ("dimension_count", c_size_t),
        ("dimensions", POINTER(POINTER(Dimension))),
        ("inputs_bytes", c_size_t),
        ("outputs_bytes", c_size_t),
        ("workspace_bytes", ctypes.CFUNCTYPE(c_size_t, c_void_p, c_int)),
        ("run", ctypes.CFUNCTYPE(c_int)),  # Three references; declaring them would slow each call.
        ("state_count", c_size_t),
        ("states", POINTER(POINTER(Port))),
        ("reuses_inputs", c_size_t),
        ("version", c_char_p),
    )


class Library:
    """Stays loaded, with its threads started, until it is collected."""

    def __init__(self, path: Path, threads: int) -> None:
        name = find_model_name(path)
        # The loader would answer a path that it has seen with the library that lay there then.
        with tempfile.TemporaryDirectory(prefix="sylvite-") as folder:
            link = Path(folder, path.name)
            link.symlink_to(path.absolute())
            try:
                library = ctypes.CDLL(str(link))
            except OSError as error:
                reason = str(error).removeprefix(f"{link}: ")
                raise LoadError(f"{path} does not load on this machine: {reason}") from None
        self.description = Description.in_dll(library, f"{name}_model")
        if self.description.size < ctypes.sizeof(Description):
            raise LoadError(f"{path} is from a Sylvite before 0.2; compile it again")
        self.run_interruptibly = library[f"{name}_run_interruptibly"]
        self.chosen_target: bytes | None = ctypes.CFUNCTYPE(c_char_p)((f"{name}_target", library))()
        self.context = Context(size=ctypes.sizeof(Context), threads=1)  # For calls to copy.
        finalizer: Any = weakref.finalize(self, _unload, library, name, self.context)
        finalizer.atexit = False  # A daemon thread may be within a call.
        if threads > 1 and (
            code := library[f"{name}_pool_start"](ctypes.byref(self.context), threads)
        ):
            raise OSError(code, f"cannot start {threads} threads: {os.strerror(code)}")


def _unload(library: ctypes.CDLL, name: str, context: Context) -> None:
    library[f"{name}_pool_stop"](ctypes.byref(context))
    ctypes.CDLL(None).dlclose(c_void_p(library._handle))


def text_of(string: bytes) -> str:
    return string.decode(errors="replace")

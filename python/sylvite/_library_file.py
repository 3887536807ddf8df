"""Looks at a file before it is loaded, since loading the wrong one can crash, or run its code."""

import mmap
import re
import struct
from pathlib import Path

from sylvite._errors import LoadError

# By ELF's e_machine.
_CPUS = {40: "32-bit Arm", 62: "x86-64", 183: "AArch64", 243: "RISC-V"}
_SHARED_OBJECT = 3
_HEADER_BYTES = 64


def _cpu_of(header: bytes) -> str:
    return _CPUS.get(struct.unpack_from("<H", header, 18)[0], "another CPU")


def _stated_size(header: bytes) -> int:
    """Linkers put the table of sections last."""
    start, entry, count = struct.unpack_from(
        "<40xQ10xHH" if header[4] == 2 else "<32xI10xHH", header
    )
    return start + entry * count


def find_model_name(path: Path) -> str:
    """Gives the prefix of what the library exports. Raises LoadError."""
    how = "one comes from `sylvite compile MODEL --emit shared`"
    try:
        with path.open("rb") as file, open("/proc/self/exe", "rb") as python:
            header, own = file.read(_HEADER_BYTES), python.read(_HEADER_BYTES)
            if len(header) < _HEADER_BYTES or header[:4] != own[:4] or header[16] != _SHARED_OBJECT:
                raise LoadError(f"{path} is not a shared library; {how}")
            with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as contents:
                if len(contents) < _stated_size(header):
                    raise LoadError(f"{path} is cut short; copy it again")
                # The names of symbols come before any text of the model's.
                found = re.search(rb"\0(\w+)_workspace_bytes\0", contents)
                name = found[1] if found else b""
                if not found or contents.find(b"\0%s_model\0" % name) < 0:
                    raise LoadError(f"{path} holds no Sylvite model; {how}")
    except OSError as error:
        raise LoadError(f"cannot read {path}: {error.strerror}") from None
    if _cpu_of(header) != _cpu_of(own):
        raise LoadError(
            f"{path} is for {_cpu_of(header)}, but this Python is for {_cpu_of(own)}; "
            "compile it with another --target"
        )
    return name.decode()

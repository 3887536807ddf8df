"""Runs the compiler, and loads the shared library that it writes."""

import os
import re
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Protocol, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from sylvite._errors import CompileError
from sylvite._library import Library
from sylvite._model import Model

COMPILER = Path(__file__).parent / "bin" / "sylvite"

File: TypeAlias = str | os.PathLike[str]
Extent: TypeAlias = int | tuple[int, int]  # A size, or the least and the most.


class ModelProto(Protocol):
    def SerializeToString(self) -> bytes: ...


def compile(
    model: File | bytes | ModelProto,
    *,
    target: str = "host",
    threads: int = 1,
    dims: Mapping[str, Extent] | None = None,
    shapes: Mapping[str, Sequence[Extent]] | None = None,
    fix: Mapping[str, ArrayLike] | None = None,
    state: Mapping[str, str] | None = None,
    outputs: Sequence[str] = (),
    max_trips: int | None = None,
    options: Sequence[str] = (),
) -> Model:
    """Compiles a file, its bytes or an onnx.ModelProto for this machine.

    The keywords are the options of `sylvite compile`, and `options` passes any others.
    """
    if threads < 1:
        raise CompileError(f"threads must be at least 1, but is {threads}")
    with tempfile.TemporaryDirectory(prefix="sylvite-") as temporary:
        folder = Path(temporary)
        command = [str(COMPILER), "compile", "--emit=shared", "--name=model", f"--output={folder}"]
        command += [f"--target={target}", *(f"--outputs={name}" for name in outputs), *options]
        for name, extent in (dims or {}).items():
            command.append(f"--dim={name}={_extent_text(extent)}")
        for name, shape in (shapes or {}).items():
            command.append(f"--shape={name}={'x'.join(map(_extent_text, shape))}")
        for i, (name, value) in enumerate((fix or {}).items()):
            command.append(f"--fix={name}={_constant_text(value, folder / f'fix_{i}.npy')}")
        command += [f"--state={name}={output}" for name, output in (state or {}).items()]
        if max_trips is not None:
            command.append(f"--max-trips={max_trips}")
        command += ["--", _file_of(model, folder / "model.onnx")]

        result = subprocess.run(command, capture_output=True, text=True, errors="replace")
        if result.returncode != 0:
            message = re.sub(r"(?m)^(error: |Run with --help.*)", "", result.stderr).strip()
            message = message.replace(f"{folder}/", "")
            raise CompileError(message or f"the compiler ended with status {result.returncode}")
        return Model(Library(folder / "libmodel.so", "model", threads))


def _extent_text(extent: Extent) -> str:
    return "..".join(map(str, np.ravel(extent)))


def _constant_text(value: ArrayLike, file: Path) -> str:
    """Python's numbers go as text, so that they take the input's type."""
    if isinstance(value, np.ndarray):
        np.save(file, value)
        return str(file)
    return ",".join(str(int(x) if isinstance(x, bool) else x) for x in np.ravel(value).tolist())


def _file_of(model: File | bytes | ModelProto, file: Path) -> str:
    if isinstance(model, str | os.PathLike):
        return os.fspath(model)
    file.write_bytes(model if isinstance(model, bytes) else model.SerializeToString())
    return str(file)

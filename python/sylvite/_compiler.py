"""Runs the compiler, and loads the shared library that it writes."""

import contextlib
import copy
import os
import re
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Protocol, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from sylvite._errors import CompileError, LoadError
from sylvite._library import Library
from sylvite._library_cache import Entry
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
    shapes: Mapping[str, Sequence[Extent | str]] | None = None,
    fix: Mapping[str, ArrayLike] | None = None,
    state: Mapping[str, str] | None = None,
    outputs: Sequence[str] = (),
    max_trips: int | None = None,
    weights: str | None = None,
    precision: str = "f32",
    free: Sequence[str] = (),
    cameras: Mapping[str, str] | None = None,
    options: Sequence[str] = (),
    cache: bool = True,
) -> Model:
    """Compiles a file, its bytes or an onnx.ModelProto for this machine.

    The keywords are the options of `sylvite compile`, and `options` passes any others.
    """
    if not os.path.exists(COMPILER):
        raise CompileError(
            "this is sylvite-runtime, which has no compiler. Run `sylvite compile MODEL --emit "
            "shared` on x86-64, and give its library to sylvite.load"
        )
    if threads < 1:
        raise CompileError(f"threads must be at least 1, but is {threads}")
    flags = [f"--target={target}", *(f"--outputs={name}" for name in outputs), *options]
    flags += [f"--dim={name}={_extent_text(extent)}" for name, extent in (dims or {}).items()]
    for name, shape in (shapes or {}).items():
        flags.append(f"--shape={name}={''.join(f'{_extent_text(extent)},' for extent in shape)}")
    flags += [f"--state={name}={output}" for name, output in (state or {}).items()]
    flags += [f"--free={name}" for name in free]
    flags += [f"--camera={name}={camera}" for name, camera in (cameras or {}).items()]
    if max_trips is not None:
        flags.append(f"--max-trips={max_trips}")
    flags.append(f"--precision={precision}")
    if weights is not None:
        flags.append(f"--weights={weights}")
    build = _Build(model, flags, fix or {}, threads, cache)
    return Model(build([]), build)


class _Build:
    """Compiles one model, and does so again if a call needs axes of one name to differ."""

    def __init__(
        self,
        model: File | bytes | ModelProto,
        flags: list[str],
        fix: Mapping[str, ArrayLike],
        threads: int,
        uses_cache: bool,
    ) -> None:
        self._source: str | bytes
        if isinstance(model, str | os.PathLike):
            self._source = os.fspath(model)
        else:
            self._source = model if isinstance(model, bytes) else model.SerializeToString()
        self._flags, self._fix, self._threads = flags, copy.deepcopy(dict(fix)), threads
        self._uses_cache = uses_cache
        self._directory = os.getcwd()
        self._stamp = self._read_stamp()

    def __call__(self, parted: list[str]) -> Library:
        if self._read_stamp() != self._stamp:
            raise CompileError(
                f"{self._source!s} has changed since it was compiled, so its axes called "
                f"{parted[-1]} cannot be parted; compile it with options=['--part={parted[-1]}']"
            )
        with tempfile.TemporaryDirectory(prefix="sylvite-") as temporary:
            folder = Path(temporary)
            flags = [*self._flags, *(f"--part={name}" for name in parted)]
            for i, (name, value) in enumerate(self._fix.items()):
                flags.append(f"--fix={name}={_constant_text(value, folder / f'fix_{i}.npy')}")
            model = _file_of(self._source, folder / "model.onnx")
            entry = None
            if self._uses_cache:
                entry = Entry(self._run(["identity"], folder), flags, model, self._directory)
                if kept := entry.find():
                    with contextlib.suppress(LoadError):
                        return Library(kept, self._threads)
            command = ["compile", "--emit=shared", "--name=model", f"--output={folder}"]
            self._run([*command, *flags, "--", model], folder)
            try:
                library = Library(folder / "libmodel.so", self._threads)
            except LoadError as error:
                reason = str(error).replace(str(folder / "libmodel.so"), "it")
                raise CompileError(
                    f"the target's code does not load on this machine ({reason})"
                ) from None
            if entry:
                entry.keep(folder / "libmodel.so")
            return library

    def _run(self, arguments: list[str], folder: Path) -> str:
        result = subprocess.run(
            [COMPILER, *arguments],
            capture_output=True,
            text=True,
            errors="replace",
            cwd=self._directory,
        )
        if result.returncode != 0:
            message = re.sub(r"(?m)^(error: |Run with --help.*)", "", result.stderr).strip()
            message = message.replace(f"{folder}/", "")
            raise CompileError(message or f"the compiler ended with status {result.returncode}")
        return result.stdout

    def _read_stamp(self) -> tuple[int, int] | None:
        if (
            isinstance(self._source, bytes)
            or not (path := Path(self._directory, self._source)).is_file()
        ):
            return None
        return path.stat().st_size, path.stat().st_mtime_ns


def _extent_text(extent: Extent | str) -> str:
    return "..".join(map(str, np.ravel(extent)))


def _constant_text(value: ArrayLike, file: Path) -> str:
    """Python's numbers go as text, so that they take the input's type."""
    if isinstance(value, np.ndarray):
        np.save(file, value)
        return str(file)
    return ",".join(str(int(x) if isinstance(x, bool) else x) for x in np.ravel(value).tolist())


def _file_of(source: str | bytes, file: Path) -> str:
    if isinstance(source, str):
        return source
    file.write_bytes(source)
    return str(file)

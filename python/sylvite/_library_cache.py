"""Keeps finished libraries, each under a hash of all that it was made from."""

import contextlib
import hashlib
import mmap
import os
import re
import shutil
import tempfile
from pathlib import Path

# The libraries that were used longest ago go once all take more than this.
_MOST_BYTES = 4 << 30
# How a model's file starts each entry that names a file of external data.
_LOCATION = b"\n\x08location"


def _digest(file: Path) -> str:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def _external_files(model: Path) -> set[Path]:
    """Raises ValueError unless it can find them all."""
    with model.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        if model.suffix in (".onnxtxt", ".onnxtext", ".txt") and data.find(b"location") >= 0:
            raise ValueError
        files, at = set(), 0
        while (at := data.find(_LOCATION, at) + 1) > 0:
            start = at + len(_LOCATION) + 1
            tag, length = data[start - 2 : start]
            if tag != 0x12 or length > 0x7F:
                raise ValueError
            files.add(model.parent / data[start : start + length].decode())
        return files


def _digests(file: Path) -> list[str]:
    return [_digest(each) for each in (file, *sorted(_external_files(file)))]


class Entry:
    """A cache that cannot be read or written is an empty one."""

    def __init__(self, identity: str, flags: list[str], model: str, directory: str) -> None:
        """`identity` is what `sylvite identity` prints. Paths start at `directory`."""
        cache, _, self._compiler = identity.rstrip().rpartition("\n")
        self._flags, self._directory, self._model = flags, directory, Path(directory, model)
        self._folder = Path(directory, cache, "libraries")
        self._key = self._make_key() if cache else None

    def _describe(self, flag: str) -> str:
        """A flag may end in a file's name. What counts is then the file's contents."""
        for start in [0, *(equals.end() for equals in re.finditer("=", flag))]:
            if os.path.isfile(file := Path(self._directory, flag[start:])):
                return f"{flag[:start]} {file.name} {_digests(file)}"
        return flag

    def _make_key(self) -> str | None:
        try:
            if not self._model.is_file():  # A pipe can be read only once.
                return None
            facts = [self._compiler, [*map(self._describe, self._flags)], _digests(self._model)]
        except (OSError, ValueError):
            return None
        return hashlib.sha256(repr(facts).encode()).hexdigest()

    def find(self) -> Path | None:
        """A library's name ends in its own hash, which shows damage."""
        with contextlib.suppress(OSError):
            for file in self._folder.glob(f"{self._key}-*.so"):
                if file.stem.endswith(_digest(file)):
                    file.touch()
                    return file
        return None

    def keep(self, library: Path) -> None:
        # A file may have changed while the compiler read it.
        if self._key is None or self._key != self._make_key():
            return
        with contextlib.suppress(OSError):
            # A library holds the model's weights, so it is for this user alone.
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=self._folder) as drafts:
                draft = Path(shutil.copy(library, drafts))
                draft.replace(self._folder / f"{self._key}-{_digest(draft)}.so")
            total = 0
            for file in sorted(self._folder.glob("*.so"), key=lambda f: -f.stat().st_mtime_ns):
                if (total := total + file.stat().st_size) > _MOST_BYTES:
                    file.unlink()

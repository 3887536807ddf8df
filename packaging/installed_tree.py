"""The folder that every package holds. docs/installing.md shows its layout."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from licenses import copy_licenses
from slim import slim

ROOT = Path(__file__).resolve().parent.parent
PREFIX = Path(os.environ["SYLVITE_PREFIX"]).resolve()


def copy_file(source: str | Path, copy: str | Path) -> None:
    """Follows links, and drops the read-only modes of Bazel's outputs."""
    shutil.copyfile(source, copy)
    os.chmod(copy, 0o755 if os.access(source, os.X_OK) else 0o644)


def copy_sources(source: Path, copy: Path) -> None:
    ignore = shutil.ignore_patterns("__pycache__", "bazel-*", "build", "MODULE.bazel.lock")
    shutil.copytree(source, copy, ignore=ignore, copy_function=copy_file)


def pinned_libraries(file: Path) -> dict[str, Path]:
    """What `file` loads from the compiler's environment, by name. Most files load nothing."""
    listing = subprocess.run(["ldd", file], capture_output=True, text=True, env={}).stdout
    found = {name: Path(path).resolve() for name, path in re.findall(r"(\S+) => (/.*) \(", listing)}
    return {name: path for name, path in found.items() if path.is_relative_to(PREFIX)}


def make_tree(compiler: Path, tree: Path) -> None:
    runfiles = compiler.with_suffix(".runfiles") / "sylvite"
    files = {tree / "bin/sylvite": compiler} | {
        tree / "bin/sylvite.runfiles/sylvite" / file.relative_to(runfiles): file
        for file in runfiles.rglob("*")
        if file.is_file() and not file.samefile(compiler)
    }
    libraries: dict[str, Path] = {}
    for copy, file in files.items():
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy_file(file, copy)
        libraries |= pinned_libraries(file)

    copy_sources(ROOT / "packaging/cmake", tree / "lib/cmake/Sylvite")
    for name, library in libraries.items():
        copy_file(library, tree / "lib" / name)
    slim(PREFIX / "bin", tree)
    for copy, file in files.items():
        if pinned_libraries(file):
            # Unlike a RUNPATH, an RPATH serves the libraries' own needs, and beats LD_LIBRARY_PATH.
            path = "$ORIGIN/" + os.path.relpath(tree / "lib", copy.parent)
            patchelf = Path(sys.executable).with_name("patchelf")
            subprocess.run([patchelf, "--force-rpath", "--set-rpath", path, copy], check=True)
    copy_licenses(PREFIX, set(libraries.values()), tree / "licenses")
    for folder in ("docs", "examples", "rules"):
        copy_sources(ROOT / folder, tree / folder)
    for name in ("CHANGELOG.md", "MODULE.bazel", "README.md"):
        copy_file(ROOT / name, tree / name)
    (tree / "WORKSPACE").write_text('workspace(name = "sylvite")\n')

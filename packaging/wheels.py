"""The two wheels. Each holds the whole Python module, so neither depends on the other."""

import base64
import hashlib
import tomllib
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from installed_tree import ROOT

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
_PURE = "py3-none-any"


def _module_files() -> dict[str, Path]:
    return {f"sylvite/{f.name}": f for f in (ROOT / "python/sylvite").iterdir() if f.is_file()}


def _write_wheel(
    drafts: Path, name: str, tag: str, files: dict[str, Path], info: dict[str, list[str]]
) -> None:
    """`info` has the lines of the files in its .dist-info folder, but for those that all have."""
    stem = f"{name.replace('-', '_')}-{PROJECT['version']}"
    info = info | {
        "METADATA": [
            "Metadata-Version: 2.1",
            f"Name: {name}",
            f"Version: {PROJECT['version']}",
            f"Requires-Python: {PROJECT['requires-python']}",
            *info["METADATA"],
        ],
        "WHEEL": [
            "Wheel-Version: 1.0",
            f"Root-Is-Purelib: {str(tag == _PURE).lower()}",
            f"Tag: {tag}",
        ],
    }
    path = drafts / f"{stem}-{tag}.whl"
    with ZipFile(path, "w", ZIP_DEFLATED, compresslevel=9, strict_timestamps=False) as wheel:
        for member, file in sorted(files.items()):
            wheel.write(file, member)
        for member, lines in info.items():
            wheel.writestr(f"{stem}.dist-info/{member}", "\n".join(lines) + "\n")
        record = ""
        for member in wheel.namelist():
            data = files[member].read_bytes() if member in files else wheel.read(member)
            digest = base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip("=")
            record += f"{member},sha256={digest},{len(data)}\n"
        wheel.writestr(f"{stem}.dist-info/RECORD", f"{record}{stem}.dist-info/RECORD,,\n")


def make_wheel(tree: Path, drafts: Path) -> None:
    """The module's folder holds its sources and the whole tree."""
    metadata = [f"Summary: {PROJECT['description']}"]
    metadata += [f"Requires-Dist: {package}" for package in PROJECT["dependencies"]]
    for extra, packages in PROJECT["optional-dependencies"].items():
        metadata.append(f"Provides-Extra: {extra}")
        metadata += [f'Requires-Dist: {package}; extra == "{extra}"' for package in packages]
    files = {f"sylvite/{f.relative_to(tree)}": f for f in tree.rglob("*") if f.is_file()}
    commands = ["[console_scripts]", "sylvite = sylvite.__main__:main"]
    tag = "py3-none-manylinux_2_34_x86_64"  # The glibc of toolchains/pins/compiler.conda.
    info = {"METADATA": metadata, "entry_points.txt": commands}
    _write_wheel(drafts, PROJECT["name"], tag, _module_files() | files, info)


def make_runtime_wheel(_tree: Path, drafts: Path) -> None:
    files = _module_files()
    del files["sylvite/__main__.py"], files["sylvite/_onnx_runtime.py"]
    metadata = ["Summary: Calls the libraries that Sylvite compiles", "Requires-Dist: numpy"]
    _write_wheel(drafts, "sylvite-runtime", _PURE, files, {"METADATA": metadata})

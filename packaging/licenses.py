"""Gathers the licences of what a package holds of other people's, a folder for each."""

import json
import shutil
from pathlib import Path

# These are compiled into the compiler, so no shared library leads to them.
COMPILED_IN = {"cli11", "lld", "llvmdev", "nlohmann_json", "onnx"}

# The runners' C library and start files, and the readers of pictures.
DEBIAN_PACKAGES = [
    package + suffix
    for package in ("libc6-dev", "libgcc-12-dev")
    for suffix in ("", "-arm64-cross", "-armhf-cross", "-riscv64-cross")
] + ["libexif-dev", "libstb-dev"]
# Debian's notices refer to these texts.
GNU_LICENSES = ("GPL-2", "GPL-3", "LGPL-2.1")


def copy_licenses(prefix: Path, libraries: set[Path], folder: Path) -> None:
    texts = {name: [Path("/usr/share/doc", name, "copyright")] for name in DEBIAN_PACKAGES}
    texts["gnu"] = [Path("/usr/share/common-licenses", name) for name in GNU_LICENSES]
    unclaimed = set(libraries)

    for file in prefix.glob("conda-meta/*.json"):
        package = json.loads(file.read_text())
        files = {prefix / name for name in package["files"]}
        if package["name"] in COMPILED_IN or files & libraries:
            unclaimed -= files
            found = [*Path(package["extracted_package_dir"], "info/licenses").rglob("*")]
            found += [file for file in files if file.is_relative_to(prefix / "share/licenses")]
            texts[f"{package['name']}-{package['version']}"] = found

    for info in prefix.glob("lib/python*/site-packages/*.dist-info"):
        files = {info.parent / row.split(",")[0] for row in (info / "RECORD").read_text().split()}
        if info.stem.partition("-")[0] in COMPILED_IN or files & libraries:
            unclaimed -= files
            texts[info.stem] = [*(info / "licenses").rglob("*")]

    for name, paths in (texts | {str(library): [] for library in unclaimed}).items():
        if not paths:
            raise FileNotFoundError(
                f"there is no licence for {name}. If micromamba's cache has been cleaned, "
                f"delete {prefix} and try again"
            )
        (folder / name).mkdir(parents=True)
        for path in filter(lambda path: not path.is_dir(), paths):
            shutil.copyfile(path, folder / name / path.name)

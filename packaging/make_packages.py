"""Builds the compiler, writes the packages that are asked for, and prints their paths."""

import argparse
import base64
import hashlib
import shutil
import subprocess
import sys
import tempfile
import tomllib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from installed_tree import ROOT, make_tree

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
NAME = f"{PROJECT['name']}-{PROJECT['version']}"
WHEEL_TAG = "py3-none-manylinux_2_34_x86_64"  # The glibc of toolchains/pins/compiler.conda.
WHEEL_INFO = {
    "METADATA": [
        "Metadata-Version: 2.1",
        f"Name: {PROJECT['name']}",
        f"Version: {PROJECT['version']}",
        f"Summary: {PROJECT['description']}",
        f"Requires-Python: {PROJECT['requires-python']}",
        *(f"Requires-Dist: {package}" for package in PROJECT["dependencies"]),
    ],
    "WHEEL": ["Wheel-Version: 1.0", "Root-Is-Purelib: false", f"Tag: {WHEEL_TAG}"],
    "entry_points.txt": ["[console_scripts]", "sylvite = sylvite.__main__:main"],
}
COMPRESSION = 2  # Most of a package's time goes on this, and higher levels gain little.


def build_compiler(scratch: Path) -> Path:
    """pip and Bazel build in a clone that they then delete, so this leaves only cached actions."""
    command = [str(ROOT / "bazelw"), "--batch", f"--output_base={scratch}/bazel", "build"]
    command += [f"--symlink_prefix={scratch}/", "//driver:sylvite"]
    subprocess.run(command, cwd=ROOT, stdin=subprocess.DEVNULL, stdout=sys.stderr, check=True)
    return scratch / "bin/driver/sylvite"


def make_tarball(tree: Path, drafts: Path) -> None:
    path = drafts / f"{NAME}-linux-x86_64.tar.gz"
    command = ["tar", "--create", f"--use-compress-program=gzip -{COMPRESSION}", "--sort=name"]
    command += ["--owner=0", "--group=0", f"--file={path}", f"--directory={tree.parent}", NAME]
    subprocess.run(command, check=True)


def make_wheel(tree: Path, drafts: Path) -> None:
    """The module's folder holds its sources and the whole tree."""
    module = ROOT / "python/sylvite"
    files = {f"sylvite/{f.name}": f for f in module.iterdir() if f.is_file()}
    files |= {f"sylvite/{f.relative_to(tree)}": f for f in tree.rglob("*") if f.is_file()}
    info = tree.with_name(f"{NAME}.dist-info")
    info.mkdir()
    for name, lines in WHEEL_INFO.items():
        (info / name).write_text("\n".join(lines) + "\n")
        files[f"{info.name}/{name}"] = info / name

    record = ""
    path = drafts / f"{NAME}-{WHEEL_TAG}.whl"
    with ZipFile(
        path, "w", ZIP_DEFLATED, compresslevel=COMPRESSION, strict_timestamps=False
    ) as wheel:
        for name, file in sorted(files.items()):
            wheel.write(file, name)
            digest = base64.urlsafe_b64encode(hashlib.sha256(file.read_bytes()).digest())
            record += f"{name},sha256={digest.decode().rstrip('=')},{file.stat().st_size}\n"
        wheel.writestr(f"{info.name}/RECORD", f"{record}{info.name}/RECORD,,\n")


def make_folder(tree: Path, drafts: Path) -> None:
    shutil.copytree(tree, drafts / "sylvite")


def main() -> None:
    parser = argparse.ArgumentParser(prog="packaging/build", description=__doc__)
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="DIR")
    for flag, maker, words in (
        ("--tarball", make_tarball, "the default"),
        ("--wheel", make_wheel, "for pip"),
        ("--folder", make_folder, "DIR/sylvite, which is what the tarball unpacks to"),
    ):
        parser.add_argument(flag, dest="makers", action="append_const", const=maker, help=words)
    args = parser.parse_args()
    makers = set(args.makers or [make_tarball])
    if make_folder in makers and (args.output / "sylvite").exists():
        sys.exit(f"error: {args.output / 'sylvite'} exists already")

    args.output.mkdir(parents=True, exist_ok=True)
    with (
        tempfile.TemporaryDirectory(prefix="sylvite-") as scratch,
        tempfile.TemporaryDirectory(prefix=".sylvite-", dir=args.output) as drafts,
        ThreadPoolExecutor() as pool,
    ):
        tree = Path(scratch, NAME)
        make_tree(build_compiler(Path(scratch)), tree)
        list(pool.map(lambda maker: maker(tree, Path(drafts).absolute()), makers))
        for draft in sorted(Path(drafts).iterdir()):
            print(draft.replace(args.output / draft.name))


if __name__ == "__main__":
    try:
        main()
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"error: {error}")

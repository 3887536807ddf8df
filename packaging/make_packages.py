"""Builds the compiler, writes the packages that are asked for, and prints their paths."""

import argparse
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from installed_tree import ROOT, make_tree
from wheels import PROJECT, make_runtime_wheel, make_wheel

NAME = f"{PROJECT['name']}-{PROJECT['version']}"


def build_compiler(scratch: Path) -> Path:
    """pip and Bazel build in a clone that they then delete, so this leaves only cached actions."""
    command = [str(ROOT / "bazelw"), "--batch", f"--output_base={scratch}/bazel", "build"]
    command += [f"--symlink_prefix={scratch}/", "--define=package=yes", "//driver:sylvite"]
    subprocess.run(command, cwd=ROOT, stdin=subprocess.DEVNULL, stdout=sys.stderr, check=True)
    return scratch / "bin/driver/sylvite"


def make_tarball(tree: Path, drafts: Path) -> None:
    path = drafts / f"{NAME}-linux-x86_64.tar.gz"
    command = ["tar", "--create", "--gzip", "--sort=name"]
    command += ["--owner=0", "--group=0", f"--file={path}", f"--directory={tree.parent}", NAME]
    subprocess.run(command, check=True)


def make_folder(tree: Path, drafts: Path) -> None:
    shutil.copytree(tree, drafts / "sylvite")


def main() -> None:
    parser = argparse.ArgumentParser(prog="packaging/build", description=__doc__)
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="DIR")
    for flag, maker, words in (
        ("--tarball", make_tarball, "the default"),
        ("--wheel", make_wheel, "for pip"),
        ("--runtime-wheel", make_runtime_wheel, "sylvite.load alone, for any CPU"),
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
        if makers != {make_runtime_wheel}:
            make_tree(build_compiler(Path(scratch)), tree)
        list(pool.map(lambda maker: maker(tree, Path(drafts).absolute()), makers))
        for draft in sorted(Path(drafts).iterdir()):
            print(draft.replace(args.output / draft.name))


if __name__ == "__main__":
    try:
        main()
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"error: {error}")

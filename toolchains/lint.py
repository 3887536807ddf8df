"""Runs the linters on FILES, or on the whole repository. A pass is remembered by content."""

import argparse
import functools
import hashlib
import json
import os
import re
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
CACHE = Path(os.environ["SYLVITE_CACHE"], "lint")
HOMES = "toolchains/homes.py"
LINTERS = ("homes", "clang-format", "buildifier", "ruff", "mypy", "clang-tidy")


@dataclass
class Check:
    """A command whose result depends only on its arguments and on `inputs`."""

    linter: str
    arguments: list[str]
    inputs: list[str]
    fix: list[str] | None = None  # Arguments that repair the file instead.


def output_of(*command: str) -> str:
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode and not result.stdout:
        sys.exit(f"{result.stderr}error: {' '.join(command)} failed")
    return result.stdout


@functools.cache
def compile_flags() -> dict[str, list[str]]:
    """Returns the flags that Bazel gives each source; the host's, where there is a choice."""
    query = "mnemonic('CppCompile|CrossBitcode', deps(//...))"
    # A broken target is the build's to report, and need not stop other files from being linted.
    graph = json.loads(output_of("./bazelw", "aquery", "--keep_going", "--output=jsonproto", query))
    external = output_of("./bazelw", "info", "output_base").strip() + "/external/"
    commands = sorted(action["arguments"][1:] for action in graph.get("actions", []))
    flags = {}
    for command in sorted(commands, key=lambda words: "/host-" in words[words.index("-o") + 1]):
        source = command[command.index("-c") + 1]
        for option in {"-c", "-o", "-MF"} & set(command):
            del command[command.index(option) : command.index(option) + 2]
        if "-include-pch" in command:
            at = command.index("-include-pch")
            del command[at : at + 2]
        # The build has checked the layering, with module maps that only its sandbox can find.
        kept = [word for word in command if not word.startswith(("-MD", "-fmodule"))]
        flags[source] = [re.sub("^external/", external, word) for word in kept]
    return flags


def included_files(source: str, flags: list[str]) -> list[str]:
    """Returns `source` and the project's headers that it includes, directly or not."""
    folders = [flags[i + 1] for i, flag in enumerate(flags) if flag in ("-iquote", "-isystem")]
    found = [source]
    for file in found:
        for name in re.findall(r'^\s*#\s*include\s*"(.+?)"', Path(file).read_text(), re.MULTILINE):
            paths = (os.path.normpath(Path(f, name)) for f in (os.path.dirname(file), *folders))
            found += [path for path in paths if os.path.isfile(path) and path not in found]
    return found


def clang_tidy(source: str) -> Check:
    # A source that no target compiles gets only its language and the repository root.
    standard = "-std=c99" if source.endswith(".c") else "-std=c++20"
    flags = compile_flags().get(source, [standard, "-iquote", "."])
    inputs = [".clang-tidy", *included_files(source, flags)]
    return Check("clang-tidy", ["--quiet", source, "--", *flags], inputs)


def checks_for(linter: str, file: str, everything: list[str]) -> list[Check]:
    suffix = Path(file).suffix or Path(file).name
    match linter, suffix:
        case "clang-format", ".c" | ".cc" | ".h":
            arguments = ["--dry-run", "--Werror", file]
            return [Check(linter, arguments, [file, ".clang-format"], ["-i", file])]
        case "homes", ".cc" | ".h":
            sources = [name for name in everything if name.endswith((".cc", ".h"))]
            return [Check(linter, ["-I", HOMES, *sources], [HOMES, *sources])]
        case "clang-tidy", ".c" | ".cc":
            return [clang_tidy(file)]
        case "buildifier", ".bzl" | ".BUILD" | "BUILD" | "WORKSPACE":
            # The rules that these warnings would have us load are built into Bazel 7.
            native = "cc-binary cc-common cc-info cc-library cc-test cc-toolchain sh-binary sh-test"
            off = [f"-native-{rule}" for rule in (*native.split(), "py")]
            off += ["-function-docstring-args", "-function-docstring-return"]
            common = [f"--warnings={','.join(off)}", file]
            arguments = ["--mode=check", "--lint=warn", *common]
            return [Check(linter, arguments, [file], ["--lint=fix", *common])]
        case "ruff", ".py":
            inputs = [file, "pyproject.toml"]
            return [
                Check(linter, ["check", "--quiet", file], inputs, ["check", "--fix-only", file]),
                Check(linter, ["format", "--diff", file], inputs, ["format", file]),
            ]
        case "mypy", ".py" if not is_test(file):
            # Types cross files, so all sources are one check.
            sources = [name for name in everything if name.endswith(".py") and not is_test(name)]
            return [Check(linter, sources, [*sources, "pyproject.toml"])]
    return []


def is_test(file: str) -> bool:
    return file.startswith("tests/") or file.endswith("_test.py")


def run_linter(linter: str, arguments: list[str]) -> subprocess.CompletedProcess[str]:
    program = shutil.which(
        "python" if linter == "homes" else linter, path=os.environ["SYLVITE_LINTERS"]
    )
    assert program, f"{linter} is not in the pinned environments"
    return subprocess.run([program, *arguments], capture_output=True, text=True, check=False)


def passes(check: Check) -> bool:
    # The linters' folders are named by the pins, and so stand for their versions.
    contents = [hashlib.sha256(Path(file).read_bytes()).hexdigest() for file in check.inputs]
    key = repr((os.environ["SYLVITE_LINTERS"], check, contents))
    mark = CACHE / hashlib.sha256(key.encode()).hexdigest()
    if mark.exists():
        return True
    result = run_linter(check.linter, check.arguments)
    if result.returncode:
        print(result.stdout + result.stderr, end="", flush=True)
        return False
    mark.touch()
    return True


def main() -> None:
    parser = argparse.ArgumentParser(prog="lint", description=__doc__)
    parser.add_argument("--fix", action="store_true", help="first repair what can be repaired")
    parser.add_argument("--only", action="append", choices=LINTERS, help="may be repeated")
    parser.add_argument("files", nargs="*", type=Path, help="files or folders")
    args = parser.parse_args()
    chosen = [path.resolve() for path in args.files] or [ROOT]
    for path in chosen:
        if not path.exists() or not path.is_relative_to(ROOT):
            parser.error(f"{path} is not in the repository")

    os.chdir(ROOT)
    CACHE.mkdir(parents=True, exist_ok=True)
    listed = output_of("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard")
    names = set(listed.split("\0"))
    everything = sorted(name for name in names if os.path.isfile(name) and not os.path.islink(name))
    files = [file for file in everything if any(map((ROOT / file).is_relative_to, chosen))]
    results = []
    for linter in args.only or LINTERS:
        checks = {repr(c): c for file in files for c in checks_for(linter, file, everything)}
        if not checks:
            continue
        for check in checks.values():
            if args.fix and check.fix:
                run_linter(linter, check.fix)
        with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
            failures = list(pool.map(passes, checks.values())).count(False)
        print(f"{linter}: {failures} of {len(checks)} checks failed", flush=True)
        results.append(failures == 0)
    print(f"{results.count(True)} passed, {results.count(False)} failed")
    sys.exit(0 if all(results) else 1)


if __name__ == "__main__":
    main()

"""Times each zoo model's compilation with an empty cache, and a small model's whole process."""

import os
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from benchmarks.engines import SYLVITE
from benchmarks.zoo.make import MODELS, make_zoo

SMALL_MODEL = "kws_dscnn"
STARTS = 200


def seconds_of(command: list[str | Path], environment: dict[str, str] | None = None) -> float:
    start = time.perf_counter()
    subprocess.run(command, env=environment, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - start


def compile_seconds(case: Path, folder: Path) -> float:
    command: list[str | Path] = [SYLVITE, "compile", case / "model.onnx", "--name", "timed"]
    return seconds_of([*command, "-o", folder], os.environ | {"SYLVITE_CACHE": str(folder)})


def first_result_seconds(folder: Path) -> float:
    """The median from starting a process that calls the library in `folder` to its exit."""
    source, program = Path(__file__).with_name("first_result.c"), folder / "program"
    flags: list[str | Path] = ["-O1", "-static", "-I", SYLVITE.parent, "-o", program]
    subprocess.run(["gcc", *flags, source, folder / "libtimed.a"], check=True)
    return statistics.median(seconds_of([program]) for _ in range(STARTS))


def main() -> None:
    zoo = make_zoo(list(MODELS))
    seconds_of([SYLVITE, "targets"])  # Builds the compiler.
    print("| Model | Compile, s |\n| --- | ---: |")
    for name in MODELS:
        with tempfile.TemporaryDirectory() as folder:
            print(f"| {name} | {compile_seconds(zoo / name, Path(folder)):.1f} |", flush=True)
            if name == SMALL_MODEL:
                first_result = first_result_seconds(Path(folder))
    print(f"\nA process that calls {SMALL_MODEL} once takes {1e3 * first_result:.2f} ms.")


if __name__ == "__main__":
    main()

"""Runs a matrix product's inner loop through llvm-mca's model of CPUs that are not at hand."""

import os
import re
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import onnx

from benchmarks.engines import SYLVITE

MCA = Path(os.environ["SYLVITE_PREFIX"]) / "bin" / "llvm-mca"
ROWS, DEPTH, COLUMNS = 840, 512, 384  # Whole numbers of every tile.
TRIPS = 100

# Sylvite's target, and LLVM's architecture and CPU. LLVM 21 has no model of the vector unit of
# spacemit-x60.
CPUS = [
    ("cortex-a55", "aarch64", "cortex-a55"),
    ("cortex-a76", "aarch64", "cortex-a76"),
    ("sifive-x280", "riscv64", "sifive-x280"),
    ("x86-64-v3", "x86_64", "znver3"),
    ("x86-64-v4", "x86_64", "skylake-avx512"),
    ("x86-64-v4-vnni", "x86_64", "cascadelake"),
]
# The instructions that multiply, and how many terms each takes in a lane.
TERMS = {"sdot|vpdpbusd": 4, "vpmaddwd": 2, r"fmla|vfm\w+|vwmacc": 1}
MULTIPLY = re.compile(rf"^\s+({'|'.join(TERMS)})\b", re.MULTILINE)
LOOP = re.compile(r"^(\.LBB\w+):(?:(?!^\.LBB).)*?^\s+\w[^\n#/]*\1$", re.MULTILINE | re.DOTALL)


def product(quantised: bool) -> onnx.ModelProto:
    weights = np.random.default_rng(1).integers(-127, 128, (DEPTH, COLUMNS), np.int8)
    left, operator = ("uint8", "MatMulInteger") if quantised else ("float", "MatMul")
    model = onnx.parser.parse_model(
        f'<ir_version: 8, opset_import: ["": 17]>'
        f"g ({left}[{ROWS},{DEPTH}] x) => (y) {{ y = {operator}(x, w) }}"
    )
    values = weights if quantised else weights.astype(np.float32)
    model.graph.initializer.append(onnx.numpy_helper.from_array(values, "w"))
    return model


def emit(model: Path, target: str, form: str, suffix: str) -> str:
    command: list[str | Path] = [SYLVITE, "compile", model, "--target", target, "--emit", form]
    subprocess.check_output([*command, "-o", model.parent])
    return model.with_suffix(suffix).read_text()


def inner_loop(assembly: str) -> str:
    loop = max(LOOP.finditer(assembly), key=lambda found: len(MULTIPLY.findall(found[0])))
    # The cost of a RISC-V vector instruction depends on the type that was set last.
    settings = re.findall(r"^\s+vseti?vli.*$", assembly[: loop.start()], re.MULTILINE)
    return "\n".join([*settings[-1:], loop[0], ""])


def multiply_adds_per_trip(schedule: str, loop: str) -> int:
    tile = re.findall(r"columns=(\d+)x(\d+) rows=(\d+) sum_unroll=(\d+)", schedule)[0]
    terms = next(count for names, count in TERMS.items() if re.search(names, loop))
    return terms * int(np.prod([int(number) for number in tile]))


def cycles_per_trip(loop: str, arch: str, cpu: str) -> float:
    command: list[str | Path] = [MCA, f"-mtriple={arch}", f"-mcpu={cpu}", f"-iterations={TRIPS}"]
    report = subprocess.check_output(command, input=loop, text=True)
    return int(re.findall(r"Total Cycles: +(\d+)", report)[0]) / TRIPS


def main() -> None:
    print("| Target | Model of | f32 | int8 |\n| --- | --- | ---: | ---: |")
    with tempfile.TemporaryDirectory() as folder:
        model = Path(folder) / "product.onnx"
        for target, arch, cpu in CPUS:
            cells = [f"`{target}`", f"`{cpu}`"]
            for quantised in (False, True):
                onnx.save(product(quantised), model)
                loop = inner_loop(emit(model, target, "asm", ".s"))
                work = multiply_adds_per_trip(emit(model, target, "schedules", ".schedules"), loop)
                cells.append(f"{work / cycles_per_trip(loop, arch, cpu):.1f}")
            print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()

"""Times layers or networks against the peers and the roofline, and prints the worst first."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import warnings
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch

from benchmarks.compare import measure, speed_ups
from benchmarks.engines import SYLVITE, WrongOutputError
from benchmarks.networks import HELD_OUT, NETWORKS
from benchmarks.options import cpu_name, positive
from benchmarks.sweep import sweep
from benchmarks.zoo.case import Case, write

Row = dict[str, Any]  # Of `sylvite bench --json`, or of its profile.

# A kind of kernel is reported if it takes more of a model, at less of its roofline.
LEAST_SHARE = 0.03
MOST_OF_ROOFLINE = 0.25
# Under QEMU, a unit of work loads, stores or multiplies at most one register.
REGISTER_BYTES = {"cortex-a76": 16, "rv64gcv-256": 32}


def export_all(makers: dict[str, Callable[[], Case]], folder: Path) -> list[Path]:
    for name, make in makers.items():
        print(f"Exporting {name}", file=sys.stderr)
        torch.manual_seed(0)
        with torch.no_grad(), warnings.catch_warnings(action="ignore"):
            write(make(), folder / name)
    return [folder / name for name in makers]


def profile(case: Path, target: str) -> Row:
    """Compiles with an empty kernel cache."""
    command = [str(SYLVITE), "bench", str(case / "model.onnx"), "--profile", "--json"]
    command += ["--data", str(case / "test_data_set_0"), "--target", target]
    with tempfile.TemporaryDirectory() as cache:
        output = subprocess.check_output(command, env=os.environ | {"SYLVITE_CACHE": cache})
    row: Row = json.loads(output)
    return row


def cost_and_least(step: Row, target: str) -> tuple[float, float]:
    """What a step took, and what its multiply-adds or its bytes alone would."""
    if "ms" in step:
        return step["ms"], step["ms"] * step["share_of_roofline"]
    return step["work"], max(4 * step["multiply_adds"], step.get("bytes", 0)) / REGISTER_BYTES[
        target
    ]


def against_roofline(row: Row, target: str) -> tuple[float, list[str]]:
    """The model's share of its roofline, and its slow kinds of kernel."""
    kinds: dict[str, list[tuple[float, float]]] = defaultdict(list)
    for step in row["profile"]:
        leader = "".join(step["nodes"][:1]).rpartition("(")[2].partition(",")[0]
        kinds[f"{step['method'].split()[0]} {leader}"].append(cost_and_least(step, target))
    sums = {
        kind: [sum(column) for column in zip(*steps, strict=True)] for kind, steps in kinds.items()
    }
    total = sum(cost for cost, _ in sums.values())
    slow = [
        f"{kind}: {cost / total:.0%} at {least / cost:.0%}"
        for kind, (cost, least) in sums.items()
        if cost > LEAST_SHARE * total and least < MOST_OF_ROOFLINE * cost
    ]
    return sum(min(pair) for pair in sums.values()) / total, slow


def report(cases: list[Path], target: str, rounds: int) -> None:
    rows = {case.name: profile(case, target) for case in cases}
    rooflines = {name: against_roofline(row, target) for name, row in rows.items()}
    is_timed = target == "host"
    ratios = speed_ups({case.name: measure(case, 1, rounds) for case in cases}) if is_timed else {}
    print(f"{cpu_name()}; target: {target}; one thread; rounds: {rounds}.\n")
    print("| Case | Speed-up | Of roofline | Compile, s | Workspace, MB | Slow kernels |")
    print("| --- | ---: | ---: | ---: | ---: | --- |")
    for name in sorted(rows, key=lambda name: ratios.get(name, rooflines[name][0])):
        share, slow = rooflines[name]
        ratio = f"{ratios[name]:.2f}x" if is_timed else ""
        print(
            f"| {name} | {ratio} | {share:.0%} | {rows[name]['compile_s']:.1f} "
            f"| {rows[name]['workspace_bytes'] / 1e6:.1f} | {'; '.join(slow)} |"
        )
    if is_timed:
        print(f"| Geometric mean | {ratios['Geometric mean']:.2f}x | | | | |")


def main() -> None:
    parser = argparse.ArgumentParser(prog="cliffs", description=__doc__)
    parser.add_argument("cases", help="layers, networks, held-out, or a folder of cases")
    parser.add_argument("names", nargs="*", help="default: all")
    parser.add_argument("--target", choices=["host", *REGISTER_BYTES], default="host")
    parser.add_argument("--rounds", type=positive, default=2)
    parser.add_argument("--count", type=positive, default=56, help="of layers")
    parser.add_argument("--seed", type=int, default=0, help="of their shapes")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="export the cases to here")
    args = parser.parse_args()
    torch.manual_seed(0)
    sets = {"layers": sweep(args.count, args.seed), "networks": NETWORKS, "held-out": HELD_OUT}
    makers = sets.get(args.cases)
    known = list(makers or [path.parent.name for path in Path(args.cases).glob("*/model.onnx")])
    if unknown := [name for name in args.names if name not in known] or not known:
        parser.error(f"{args.cases} has no cases" + f" named {unknown}" * bool(known))
    subprocess.run([SYLVITE, "targets"], check=True, stdout=subprocess.DEVNULL)  # Builds it.
    names = args.names or known
    with tempfile.TemporaryDirectory() as folder:
        if makers:
            cases = export_all({name: makers[name] for name in names}, args.keep or Path(folder))
        else:
            cases = [Path(args.cases, name) for name in names]
        try:
            report(cases, args.target, args.rounds)
        except (WrongOutputError, subprocess.CalledProcessError) as error:
            sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()

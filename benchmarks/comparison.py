"""Times Sylvite and its peers in turns on zoo models, and prints a Markdown table."""

import argparse
import statistics
import subprocess
import sys
from pathlib import Path

from benchmarks.engines import PEERS, WrongOutputError, prepare_peer, prepare_sylvite
from benchmarks.zoo.make import ALL_MODELS, make_zoo

SUPPORTED = Path(__file__).with_name("supported_models.txt")

Times = dict[str, float]  # The least time of each engine, in ms.


def measure(case: Path, threads: int, rounds: int) -> Times:
    """Takes turns, so that a slow spell of the machine falls on every engine alike."""
    print(f"Timing {case.name}", file=sys.stderr)
    turns = {"Sylvite": prepare_sylvite(case, threads)}
    turns |= {peer: prepare_peer(peer, case, threads) for peer in PEERS}
    results = [{engine: turn() for engine, turn in turns.items()} for _ in range(rounds)]
    return {engine: min(result[engine] for result in results) for engine in turns}


def cpu_name() -> str:
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    return next(line.partition(":")[2].strip() for line in lines if line.startswith("model name"))


def table(results: dict[str, Times]) -> str:
    """A speed-up is the peer's time over Sylvite's."""
    header = ["Model", "Sylvite, ms"]
    rows = {model: [model, f"{times['Sylvite']:.3f}"] for model, times in results.items()}
    mean = ["Geometric mean", ""]
    for peer in PEERS:
        ratios = {model: times[peer] / times["Sylvite"] for model, times in results.items()}
        header += [f"{peer}, ms", "Speed-up"]
        for model, row in rows.items():
            row += [f"{results[model][peer]:.3f}", f"{ratios[model]:.2f}x"]
        mean += ["", f"{statistics.geometric_mean(ratios.values()):.2f}x"]
    rule = ["---"] + ["---:"] * (len(header) - 1)
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, rule, *rows.values(), mean))


def positive(text: str) -> int:
    if (number := int(text)) < 1:
        raise ValueError(text)
    return number


def main() -> None:
    parser = argparse.ArgumentParser(prog="compare", description=__doc__)
    parser.add_argument(
        "names", nargs="*", choices=ALL_MODELS, help=f"default: see {SUPPORTED.name}"
    )
    parser.add_argument("--threads", type=positive, default=1)
    parser.add_argument("--rounds", type=positive, default=5)
    args = parser.parse_args()
    names = args.names or SUPPORTED.read_text().split()
    zoo = make_zoo(names)
    try:
        results = {name: measure(zoo / name, args.threads, args.rounds) for name in names}
    except (WrongOutputError, subprocess.CalledProcessError) as error:
        sys.exit(f"error: {error}")
    print(f"{cpu_name()}; threads: {args.threads}; rounds: {args.rounds}; least time of a call.\n")
    print(table(results))


if __name__ == "__main__":
    main()

"""Times Sylvite and its peers in turns on zoo models, and prints a Markdown table."""

import argparse
import statistics
import subprocess
import sys
from pathlib import Path

from benchmarks.chart import bar_chart
from benchmarks.engines import WrongOutputError, prepare_sylvite
from benchmarks.options import cpu_name, positive
from benchmarks.peers import PEERS, prepare_peer
from benchmarks.zoo.make import ALL_MODELS, EXTRA_MODELS, MODELS, make_zoo

Times = dict[str, float]  # The least time of each engine, in ms. A peer that fails has none.

# One model on which the peers fall off a cliff should not carry a mean.
HIGHEST_COUNTED = 3.0


def measure(case: Path, threads: int, rounds: int) -> Times:
    """Takes turns, so that a slow spell of the machine falls on every engine alike."""
    print(f"Timing {case.name}", file=sys.stderr)
    turns = {"Sylvite": prepare_sylvite(case, threads)}
    for peer in PEERS:
        try:
            turns[peer] = prepare_peer(peer, case, threads)
        except Exception as failure:  # Each peer refuses a model in a way of its own.
            print(f"{peer} fails: {str(failure).strip().splitlines()[-1]}", file=sys.stderr)
    results = [{engine: turn() for engine, turn in turns.items()} for _ in range(rounds)]
    return {engine: min(result[engine] for result in results) for engine in turns}


def speed_ups(results: dict[str, Times]) -> dict[str, float]:
    """The faster peer's time over Sylvite's, for each model and then in geometric mean."""
    ratios = {
        model: min(times[peer] for peer in PEERS if peer in times) / times["Sylvite"]
        for model, times in results.items()
    }
    counted = [min(ratio, HIGHEST_COUNTED) for ratio in ratios.values()]
    return ratios | {"Geometric mean": statistics.geometric_mean(counted)}


def table(results: dict[str, Times]) -> str:
    engines = ["Sylvite", *PEERS]

    def cell(model: str, engine: str) -> str:
        if model not in results:
            return ""
        return f"{results[model][engine]:.3f}" if engine in results[model] else "fails"

    rows = [
        ["Model", *(f"{engine}, ms" for engine in engines), "Speed-up"],
        ["---"] + ["---:"] * (len(engines) + 1),
    ]
    for model, ratio in speed_ups(results).items():
        rows.append([model, *(cell(model, engine) for engine in engines), f"{ratio:.2f}x"])
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def main() -> None:
    parser = argparse.ArgumentParser(prog="compare", description=__doc__)
    parser.add_argument("names", nargs="*", choices=ALL_MODELS, help="default: the twelve")
    parser.add_argument("--extra", action="store_true", help="the extra models instead")
    parser.add_argument("--chart", type=Path, metavar="FILE.svg")
    parser.add_argument("--threads", type=positive, default=1)
    parser.add_argument("--rounds", type=positive, default=5)
    args = parser.parse_args()
    names = args.names or list(EXTRA_MODELS if args.extra else MODELS)
    zoo = make_zoo(names)
    try:
        results = {name: measure(zoo / name, args.threads, args.rounds) for name in names}
    except (WrongOutputError, subprocess.CalledProcessError) as error:
        sys.exit(f"error: {error}")
    print(f"{cpu_name()}; threads: {args.threads}; rounds: {args.rounds}; least time of a call.\n")
    print(table(results))
    if args.chart:
        title = f"Speed-up over the faster of {' and '.join(PEERS)}; threads: {args.threads}"
        args.chart.write_text(bar_chart(title, speed_ups(results)))


if __name__ == "__main__":
    main()

"""Checks random models against ONNX Runtime, and bit for bit against Sylvite's evaluator."""

import argparse
import collections
import multiprocessing
import re
import shutil
import sys
import warnings
from pathlib import Path

import onnx

from tests.random_models.check import Discarded, Failure, check
from tests.random_models.departures import NO_RECIPE
from tests.random_models.generate import generate
from tests.random_models.recipes.table import RECIPES
from tests.random_models.shrink import shrink

MOST_DISCARDED = 0.05


def operators_left_out():
    page = (Path(__file__).parents[2] / "docs/operators.md").read_text()
    covered = {op.rpartition(".")[2] for op in RECIPES} | set(" ".join(NO_RECIPE.values()).split())
    return set(re.findall(r"^\| `(\w+)` ", page, re.MULTILINE)) - covered


def try_seed(seed, arguments, pipe):
    """Sends each outcome as it becomes the one that holds if the oracle now crashes."""
    pipe.send(("discarded", "the oracle crashed"))
    try:
        model = generate(seed, arguments.only)
        if not model.steps:
            raise Discarded("its opset has none of the operators")
        check(model, arguments.target)
        pipe.send(("passed", ""))
    except Discarded as reason:
        pipe.send(("discarded", str(reason)))
    except Failure as failure:
        pipe.send(("failed", str(failure)))
        model, failure = shrink(model, failure, arguments.target)
        if arguments.output:
            shutil.rmtree(arguments.output / str(seed), ignore_errors=True)
            model.save(arguments.output / str(seed))
        text = onnx.printer.to_text(model.proto().graph)
        pipe.send(("failed", f"opset {model.opset}, {failure}\n{text}"))
    except Exception:
        pipe.send(("failed", "the generator has a bug"))
        raise


def outcome_of(seed, arguments):
    reader, writer = multiprocessing.Pipe(duplex=False)
    child = multiprocessing.get_context("fork").Process(
        target=try_seed, args=(seed, arguments, writer)
    )
    child.start()
    writer.close()
    outcome = None
    try:
        while True:
            outcome = reader.recv()
    except EOFError:
        child.join()
        return outcome


def main():
    parser = argparse.ArgumentParser(prog="tests/random_models/run", description=__doc__)
    parser.add_argument("--seed", type=int, default=0, help="the first model's")
    parser.add_argument("--count", type=int, default=100)
    parser.add_argument(
        "--target",
        action="append",
        help="may be repeated; passes:TARGET evaluates the fused graph, and is far quicker",
    )
    parser.add_argument("--only", nargs="+", metavar="OPERATOR", help="use only these recipes")
    parser.add_argument("-o", "--output", type=Path, help="a folder for the shrunk failures")
    arguments = parser.parse_args()
    arguments.target = arguments.target or ["host"]
    if missing := operators_left_out():
        sys.exit(f"error: these operators need a recipe: {sorted(missing)}")
    warnings.simplefilter("ignore")
    onnx.defs.get_all_schemas()  # Once, and not in each child.

    counts, reasons = collections.Counter(), collections.Counter()
    for seed in range(arguments.seed, arguments.seed + arguments.count):
        verdict, text = outcome_of(seed, arguments)
        counts[verdict] += 1
        if verdict == "discarded":
            reasons[text] += 1
        elif verdict == "failed":
            print(f"FAIL seed {seed}: {text}", flush=True)
    for reason, count in reasons.most_common():
        print(f"{count} discarded: {reason}")
    if counts["discarded"] >= MOST_DISCARDED * arguments.count:
        print("FAIL: too many were discarded")
        counts["failed"] += 1
    print(f"{counts['passed']} passed, {counts['failed']} failed")
    sys.exit(counts["failed"] > 0)


if __name__ == "__main__":
    main()

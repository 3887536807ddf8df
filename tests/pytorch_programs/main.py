"""Exports small PyTorch programs with dynamic axes, and holds Sylvite to PyTorch's results."""

import argparse
import fnmatch
import logging
import multiprocessing
import os
import random
import shutil
import subprocess
import sys
import tempfile
import warnings
from pathlib import Path

import torch

from tests.pytorch_programs.export import EXPORTERS, load_exporter, write_case
from tests.pytorch_programs.program import PROGRAMS
from tests.pytorch_programs.programs import (  # noqa: F401 - each fills in the table
    arithmetic,
    images,
    indexing,
    sequences,
    shapes,
)

HERE = Path(__file__).parent


def unfaithful_exports():
    lines = (HERE / "unfaithful_exports.txt").read_text().splitlines()
    return {line.split(" | ")[0] for line in lines if not line.startswith("#")}


def is_faithful(case, expected):
    name, exporter = case.name.split(".")
    shutil.rmtree(case, ignore_errors=True)
    # A failing exporter prints its whole graph, from C++.
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    return write_case(PROGRAMS[name], exporter, case, expected)


def write_cases(names, folder):
    """Gives the folders that hold a case, and how many exports belie the list."""
    listed, surprises = unfaithful_exports(), 0
    cases = [folder / f"{name}.{exporter}" for name in names for exporter in EXPORTERS]
    jobs = [(case, case.name not in listed) for case in cases]
    # One export of an LSTM spoils the next, so each has a process of its own.
    load_exporter()
    with multiprocessing.get_context("fork").Pool(maxtasksperchild=1) as pool:
        outcomes = pool.starmap(is_faithful, jobs, chunksize=1)
    for (case, expected), outcome in zip(jobs, outcomes, strict=True):
        if outcome != expected:
            surprises += 1
            change = "is not faithful" if expected else "is faithful, but listed"
            print(f"FAIL {case.name}: the export {change}", flush=True)
    return [case for case in cases if any(case.glob("test_data_set_*"))], surprises


def main():
    parser = argparse.ArgumentParser(prog="tests/pytorch_programs/run", description=__doc__)
    parser.add_argument("patterns", nargs="*", default=["*"], help="of the programs' names")
    parser.add_argument("--sample", type=int, metavar="COUNT", help="take only so many programs")
    parser.add_argument("--seed", type=int, default=0, help="the sample's")
    parser.add_argument("--target", action="append", default=[], help="may be repeated")
    parser.add_argument("-o", "--output", type=Path, help="a folder to keep the cases in")
    arguments = parser.parse_args()
    names = sorted({name for each in arguments.patterns for name in fnmatch.filter(PROGRAMS, each)})
    if not names:
        parser.error("no program has such a name")
    if arguments.sample:
        names = random.Random(arguments.seed).sample(names, min(arguments.sample, len(names)))

    warnings.simplefilter("ignore")
    logging.disable(logging.ERROR)
    torch.set_num_threads(1)
    with tempfile.TemporaryDirectory() as scratch:
        cases, surprises = write_cases(names, arguments.output or Path(scratch))
        command = [HERE.parents[1] / "sylvite", "test", *cases]
        command += [f"--target={target}" for target in arguments.target]
        *report, total = subprocess.run(
            command, stdout=subprocess.PIPE, text=True
        ).stdout.splitlines()
    passed, failed = (int(word) for word in total.split()[::2])
    print(*(line for line in report if not line.startswith("PASS")), sep="\n")
    print(f"{passed} passed, {failed + surprises} failed")
    sys.exit(failed + surprises > 0)


if __name__ == "__main__":
    main()

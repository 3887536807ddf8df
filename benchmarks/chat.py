"""Times Sylvite and its peers in turns on the zoo's chat models, and prints a Markdown table."""

import argparse
import subprocess
import tempfile
import timeit
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.chat_engines import Decoder, llama_decoder, onnxruntime_decoder, sylvite_decoder
from benchmarks.engines import read_tensors
from benchmarks.llama_file import write_q4_0
from benchmarks.options import cpu_name, positive
from benchmarks.zoo.make import SMOLLM2

MODELS = ("smollm2_q4", "smollm2_f16", "smollm2_int8")
COLUMNS = ("Prompt of 128, ms", "Step at 128, ms", "Step at 1,024, ms", "Perplexity")


def perplexity(decode: Decoder, text: np.ndarray) -> float:
    """Of the second half, a token at a time, so that a faulty cache would show."""
    half = len(text) // 2
    spans = [(0, half), *((i, i + 1) for i in range(half, len(text) - 1))]
    surprise = 0.0
    for start, end in spans:
        logits = decode(start, text[start:end]).astype(np.float64)
        surprise += np.logaddexp.reduce(logits) - logits[text[end]]
    return float(np.exp(surprise / len(spans)))


def least_ms(decoders: list[Decoder], start: int, tokens: np.ndarray, rounds: int) -> np.ndarray:
    calls = [partial(decode, start, tokens) for decode in decoders]
    repeat = 2 if len(tokens) > 1 else 10
    turns = [
        [timeit.repeat(call, number=1, repeat=repeat) for call in calls] for _ in range(rounds)
    ]
    return 1e3 * np.min(turns, axis=(0, 2))


def measure(decoders: list[Decoder], text: np.ndarray, rounds: int) -> np.ndarray:
    """Gives a row of COLUMNS for each decoder."""
    scores = [perplexity(decode, text) for decode in decoders]
    prompt = least_ms(decoders, 0, text, rounds)
    early = least_ms(decoders, len(text), text[:1], rounds)
    for decode in decoders:
        for start in range(0, 1024, len(text)):
            decode(start, text)
    return np.transpose([prompt, early, least_ms(decoders, 1024, text[:1], rounds), scores])


def main() -> None:
    parser = argparse.ArgumentParser(prog="chat", description=__doc__)
    parser.add_argument("names", nargs="*", choices=MODELS, help="default: all")
    parser.add_argument("--threads", type=positive, default=1)
    parser.add_argument("--rounds", type=positive, default=5)
    args = parser.parse_args()
    names = args.names or MODELS
    zoo = subprocess.check_output([Path(__file__).with_name("make_zoo"), *names], text=True)

    print(f"{cpu_name()}; threads: {args.threads}; rounds: {args.rounds}; least time of a call.\n")
    print(f"| Model | Engine | {' | '.join(COLUMNS)} |\n| --- | --- |{' ---: |' * len(COLUMNS)}")
    for name in names:
        case = Path(zoo.strip(), name)
        engines = {
            "Sylvite": sylvite_decoder(case, args.threads),
            "ONNX Runtime": onnxruntime_decoder(case, args.threads),
        }
        if name == MODELS[0]:
            with tempfile.TemporaryDirectory() as folder:
                file = write_q4_0(SMOLLM2, Path(folder))
                engines["llama.cpp, Q4_0"] = llama_decoder(file, args.threads)
        text = read_tensors(case / "test_data_set_1", "input")["input_ids"][0]
        figures = measure(list(engines.values()), text, args.rounds)
        for engine, row in zip(engines, figures, strict=True):
            print(f"| {name} | {engine} | {' | '.join(f'{figure:.2f}' for figure in row)} |")
        speed_ups = figures[1:, :3].min(axis=0) / figures[0, :3]
        print(f"| {name} | Speed-up | {' | '.join(f'{ratio:.2f}x' for ratio in speed_ups)} | |")


if __name__ == "__main__":
    main()

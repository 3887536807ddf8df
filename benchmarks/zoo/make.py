"""Makes the named zoo models in the cache folder, unless they are current, and prints the zoo."""

import argparse
import contextlib
import fcntl
import hashlib
import importlib
import os
import shutil
import sys
import warnings
from collections.abc import Sequence
from pathlib import Path

# Each model is a function of that name in one of these modules. Importing one takes seconds.
MODELS = {
    "mobilenet_v2": "vision",
    "mobilenet_v2_int8": "vision",
    "resnet18": "vision",
    "resnet50": "vision",
    "ssdlite": "vision",
    "minilm": "text",
    "minilm_int8": "text",
    "seq2seq_gru": "text",
    "t5_small_greedy": "t5",
    "kws_dscnn": "audio",
    "silero_vad": "audio",
    "whisper_tiny_encoder": "audio",
}
# The rest are made only when named.
EXTRA_MODELS = dict.fromkeys(
    (
        "basic_pitch",
        "dinov2_small",
        "magika",
        "minilm_fused",
        "ppocr_detector",
        "ppocr_recognizer",
        "sklearn_wine",
    ),
    "extra",
)
CHAT_MODELS = dict.fromkeys(
    ("smollm2_f16", "smollm2_int8", "smollm2_q4", "whisper_tiny_decoder"), "chat"
)
CAMERA_MODELS = {
    network + form: "camera"
    for network in ("detector", "segmenter", "shuffler")
    for form in ("", "_int8")
}
TINY_MODELS = dict.fromkeys(("tiny_kws", "tiny_vww", "tiny_ic", "tiny_ad"), "tiny")
ALL_MODELS = MODELS | EXTRA_MODELS | CHAT_MODELS | CAMERA_MODELS | TINY_MODELS

SMOLLM2 = "HuggingFaceTB/SmolLM2-135M-Instruct"


def recipe() -> str:
    """Returns a digest of this package and of the environment, whose name follows its pins."""
    digest = hashlib.sha256(Path(sys.prefix).name.encode())
    for source in sorted(Path(__file__).parent.glob("*.py")):
        digest.update(source.read_bytes())
    return digest.hexdigest()


def export_model(name: str, folder: Path) -> None:
    import torch

    from benchmarks.zoo.case import write

    build = getattr(importlib.import_module(f"benchmarks.zoo.{ALL_MODELS[name]}"), name)
    torch.set_num_threads(1)
    torch.manual_seed(0)
    # The tracer warns of every constant that it bakes in.
    with torch.no_grad(), warnings.catch_warnings(action="ignore"):
        write(build(), folder)


def make_zoo(names: Sequence[str]) -> Path:
    """Returns the zoo's folder, with a current folder in it for each of `names`."""
    zoo = Path(os.environ["SYLVITE_CACHE"], "zoo")
    zoo.mkdir(parents=True, exist_ok=True)
    partial, current = zoo / ".partial", recipe()
    with (zoo / ".lock").open("w") as lock, contextlib.redirect_stdout(sys.stderr):
        fcntl.flock(lock, fcntl.LOCK_EX)
        for name in names:
            stamp = zoo / name / ".recipe"
            if stamp.exists() and stamp.read_text() == current:
                continue
            print(f"Exporting {name}")
            shutil.rmtree(partial, ignore_errors=True)
            export_model(name, partial)
            (partial / stamp.name).write_text(current)
            stamp.unlink(missing_ok=True)
            shutil.rmtree(zoo / name, ignore_errors=True)
            partial.rename(zoo / name)
    return zoo


def main() -> None:
    parser = argparse.ArgumentParser(prog="make_zoo", description=__doc__)
    parser.add_argument("names", nargs="*", choices=ALL_MODELS, help="default: the twelve")
    print(make_zoo(parser.parse_args().names or list(MODELS)))


if __name__ == "__main__":
    main()

"""Prints the words that are spoken in a WAV file, with Whisper."""

import argparse
import sys
from pathlib import Path

import numpy as np
from optimum.exporters.onnx import main_export
from scipy.io import wavfile
from scipy.signal import resample_poly
from transformers import GenerationConfig, WhisperProcessor

import sylvite

MODEL = "openai/whisper-tiny"
RATE = 16000
WINDOW = 30 * RATE  # The samples that the model hears at once.
CAPACITY = 448  # The tokens that it can write for them.


def read_wav(path: Path) -> np.ndarray:
    """Gives one channel of floats at RATE."""
    rate, samples = wavfile.read(path)
    if samples.dtype.kind != "f":
        limits = np.iinfo(samples.dtype)
        samples = (samples - float(limits.min)) / 2.0 ** (limits.bits - 1) - 1
    return resample_poly(samples.mean(axis=1) if samples.ndim > 1 else samples, RATE, rate)


def windows(samples: np.ndarray) -> list[np.ndarray]:
    """Cuts at the quietest tenth of a second near each window's end, so as not to split a word."""
    parts, search, tenth = [], 5 * RATE, RATE // 10
    while len(samples) > WINDOW:
        loudness = np.square(samples[WINDOW - search : WINDOW]).reshape(-1, tenth).sum(axis=1)
        end = WINDOW - search + int(loudness.argmin()) * tenth + tenth // 2
        parts.append(samples[:end])
        samples = samples[end:]
    return [*parts, samples]


class Transcriber:
    def __init__(self, folder: Path, threads: int) -> None:
        self.processor = WhisperProcessor.from_pretrained(folder, use_fast=False)
        self.config = GenerationConfig.from_pretrained(folder)
        self.encoder = sylvite.compile(folder / "encoder_model.onnx", threads=threads)

        # This decoder takes the keys and values of the sound, and keeps those of the text itself.
        self.step = sylvite.compile(
            folder / "decoder_with_past_model.onnx",
            threads=threads,
            state={"past_key_values.*.decoder.*": "present.*.decoder.*"},
            dims={"decoder_sequence_length": 1, "past_decoder_sequence_length": (0, CAPACITY)},
            outputs=["logits[0,0]"],
        )
        # Of the other, only the part that computes the former is compiled.
        self.sound_cache = [x.name for x in self.step.get_inputs() if ".encoder." in x.name]
        self.listen = sylvite.compile(
            folder / "decoder_model.onnx",
            threads=threads,
            fix={"input_ids": np.zeros((1, 1), np.int64)},
            outputs=[name.replace("past_key_values", "present") for name in self.sound_cache],
        )

    def transcribe(self, samples: np.ndarray) -> str:
        features = self.processor(samples, sampling_rate=RATE, return_tensors="np")
        (encoded,) = self.encoder.run(None, {"input_features": features.input_features})
        heard = self.listen.run(None, {"encoder_hidden_states": encoded})
        sound = dict(zip(self.sound_cache, heard, strict=True))

        def logits_after(token: int) -> np.ndarray:
            return self.step.run(None, {"input_ids": [[token]], **sound})[0]

        config = self.config
        self.step.reset()
        logits = logits_after(config.decoder_start_token_id)
        language = max(config.lang_to_id.values(), key=logits.item)
        for token in language, config.task_to_id["transcribe"], config.no_timestamps_token_id:
            logits = logits_after(token)
        logits[config.begin_suppress_tokens] = -np.inf

        tokens = []
        while self.step.state["past_decoder_sequence_length"] < CAPACITY:
            logits[config.suppress_tokens] = -np.inf
            if (token := int(logits.argmax())) == config.eos_token_id:
                break
            tokens.append(token)
            logits = logits_after(token)
        return self.processor.decode(tokens, skip_special_tokens=True).strip()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("wav", type=Path)
    parser.add_argument("--folder", type=Path, default=Path.home() / ".cache/sylvite/whisper_tiny")
    parser.add_argument("--threads", type=int, default=1)
    args = parser.parse_args()
    try:
        samples = read_wav(args.wav)
    except (OSError, ValueError) as error:
        sys.exit(f"error: cannot read {args.wav} as a WAV file: {error}")
    if not args.folder.exists():
        partial = args.folder.with_name(f"{args.folder.name}.partial")
        task = "automatic-speech-recognition-with-past"
        main_export(MODEL, partial, task=task, do_validation=False)
        partial.rename(args.folder)
    transcriber = Transcriber(args.folder, args.threads)
    for window in windows(samples):
        # Whisper makes up words for silence.
        if window.any():
            print(transcriber.transcribe(window))


if __name__ == "__main__":
    main()

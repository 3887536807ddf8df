"""Chats with SmolLM2. Type a line and get an answer; Ctrl-D ends."""

import argparse
import sys
from pathlib import Path

import numpy as np
from optimum.exporters.onnx import main_export
from transformers import AutoTokenizer, TextStreamer

import sylvite

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
CAPACITY = 2048  # The tokens that the cache holds.
LONGEST_CALL = 128
LONGEST_ANSWER = 512


class Chat:
    def __init__(self, folder: Path, weights: str, threads: int) -> None:
        self.tokenizer = AutoTokenizer.from_pretrained(folder)
        self.model = sylvite.compile(
            folder / "model.onnx",
            weights=weights,
            threads=threads,
            state={"past_key_values.*": "present.*"},
            dims={"past_sequence_length": (0, CAPACITY), "sequence_length": (1, LONGEST_CALL)},
            outputs=["logits[0,-1]"],
        )
        self.messages: list[dict[str, str]] = []
        self.cached: list[int] = []

    def likeliest_after(self, tokens: list[int]) -> int:
        # The cache keeps the start that it shares with these tokens, and gives back the rest.
        shared = min(len(self.cached), len(tokens) - 1)
        while self.cached[:shared] != tokens[:shared]:
            shared -= 1
        self.model.state["past_sequence_length"][...] = shared
        for start in range(shared, len(tokens), LONGEST_CALL):
            end = min(start + LONGEST_CALL, len(tokens))
            feed = {
                "input_ids": [tokens[start:end]],
                "attention_mask": np.ones((1, end), np.int64),
                "position_ids": np.arange(start, end)[None],
            }
            (logits,) = self.model.run(None, feed)
        self.cached = tokens.copy()
        return int(logits.argmax())

    def prompt(self, question: str) -> list[int]:
        """Forgets the oldest turns if the cache has no room for an answer."""
        self.messages.append({"role": "user", "content": question})
        while self.messages:
            tokens = self.tokenizer.apply_chat_template(self.messages, add_generation_prompt=True)
            if len(tokens) + LONGEST_ANSWER <= CAPACITY:
                return tokens
            del self.messages[:2]
        return []

    def answer(self, question: str) -> None:
        if not (prompt := self.prompt(question)):
            print("That is too long for the cache.", file=sys.stderr)
            return
        printer = TextStreamer(self.tokenizer)
        answer: list[int] = []
        while len(answer) < LONGEST_ANSWER:
            if (token := self.likeliest_after(prompt + answer)) == self.tokenizer.eos_token_id:
                break
            answer.append(token)
            printer.put(np.array([token]))
        printer.end()
        self.messages.append({"role": "assistant", "content": self.tokenizer.decode(answer)})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--folder", type=Path, default=Path.home() / ".cache/sylvite/smollm2")
    parser.add_argument("--weights", choices=("f16", "int8", "int4"), default="int8")
    parser.add_argument("--threads", type=int, default=1)
    args = parser.parse_args()
    if not args.folder.exists():
        partial = args.folder.with_name(f"{args.folder.name}.partial")
        main_export(MODEL, partial, task="text-generation-with-past", do_validation=False)
        partial.rename(args.folder)
    chat = Chat(args.folder, args.weights, args.threads)
    print("Ready.", file=sys.stderr)
    for line in sys.stdin:
        if line.strip():
            chat.answer(line.strip())


if __name__ == "__main__":
    main()

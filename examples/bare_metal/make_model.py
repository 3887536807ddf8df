"""Writes model.onnx, a recurrent network that finishes a sentence from its first letter."""

from pathlib import Path

import numpy as np
import onnx.checker
import onnx.numpy_helper
import onnx.parser

SENTENCES = ["Hello from bare metal.", "No operating system here."]
UNITS = 56

MODEL = """
<ir_version: 10, opset_import: ["": 19]>
speller (uint8 first) => (uint8[length] rest)
    <int64 most = {64}, bool always = {1}, uint8 stop = {46}>
{
    last_memory, last_letter, rest = Loop(most, always, blank, first) <body = step (
        int64 trip, bool going, float[units] memory, uint8 letter
    ) => (bool goes_on, float[units] next_memory, uint8 next_letter, uint8 written) {
        is_letter = Equal(letters, letter)
        one_hot = Cast<to=1>(is_letter)
        features = Concat<axis=0>(one_hot, memory)
        sums = MatMul(features, recurrence)
        next_memory = Tanh(sums)

        scores = MatMul(next_memory, readout)
        best = ArgMax<keepdims=0>(scores)
        next_letter = Gather(letters, best)
        written = Identity(next_letter)
        is_done = Equal(next_letter, stop)
        goes_on = Not(is_done)
    }>
}
"""


def fit() -> dict[str, np.ndarray]:
    """The recurrence is random, and the readout is fitted to the sentences by least squares."""
    letters = np.unique(list("".join(SENTENCES).encode())).astype(np.uint8)
    recurrence = np.random.default_rng(0).normal(size=(len(letters) + UNITS, UNITS))
    recurrence[len(letters) :] *= 0.9 / np.sqrt(UNITS)
    memories, wanted = [], []
    for sentence in map(str.encode, SENTENCES):
        memory = np.zeros(UNITS)
        for letter, next_letter in zip(sentence, sentence[1:], strict=False):
            memory = np.tanh(np.concatenate([letters == letter, memory]) @ recurrence)
            memories.append(memory)
            wanted.append(letters == next_letter)
    readout = np.linalg.lstsq(np.array(memories), np.array(wanted, float))[0]
    weights = {"recurrence": recurrence, "readout": readout, "blank": np.zeros(UNITS)}
    return {"letters": letters} | {name: x.astype(np.float32) for name, x in weights.items()}


def main() -> None:
    model = onnx.parser.parse_model(MODEL.replace("[units]", f"[{UNITS}]"))
    model.graph.initializer.extend(
        onnx.numpy_helper.from_array(x, name) for name, x in fit().items()
    )
    onnx.checker.check_model(model)
    Path(__file__).with_name("model.onnx").write_bytes(model.SerializeToString())


if __name__ == "__main__":
    main()

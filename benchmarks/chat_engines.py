"""Sylvite and its peers as language models that keep a cache, behind one interface."""

from collections.abc import Callable
from pathlib import Path

import llama_cpp
import numpy as np
import onnx
import onnxruntime as ort

import sylvite
from benchmarks.engines import Tensors, onnxruntime_session, read_tensors

CAPACITY = 2048
PAST, PRESENT = "past_key_values.", "present."

# Keeps the first so many tokens of the cache, appends these, and gives the last row of logits.
Decoder = Callable[[int, np.ndarray], np.ndarray]


def token_inputs(names: list[str], start: int, tokens: np.ndarray) -> Tensors:
    positions = np.arange(start + len(tokens))[None]
    inputs = {
        "input_ids": tokens[None],
        "attention_mask": np.ones_like(positions),
        "position_ids": positions[:, start:],
    }
    return {name: inputs[name] for name in names}


def sylvite_decoder(case: Path, threads: int) -> Decoder:
    model = sylvite.compile(
        case / "model.onnx",
        threads=threads,
        dims={"past_sequence_length": (0, CAPACITY)},
        state={f"{PAST}*": f"{PRESENT}*"},
    )
    names = [port.name for port in model.get_inputs()]

    def decode(start: int, tokens: np.ndarray) -> np.ndarray:
        model.state["past_sequence_length"][...] = start
        return model.run(["logits"], token_inputs(names, start, tokens))[0][0, -1]

    return decode


def onnxruntime_decoder(case: Path, threads: int) -> Decoder:
    """The cache never passes through Python. Where the graph allows, it is written in place."""
    session = onnxruntime_session(case / "model.onnx", threads)
    nodes = onnx.load(case / "model.onnx").graph.node
    in_place = any(node.op_type == "GroupQueryAttention" for node in nodes)
    first = read_tensors(case / "test_data_set_1", "input")
    pasts = [name for name in first if name.startswith(PAST)]
    names = [name for name in first if name not in pasts]
    room = [(0, 0), (0, 0), (0, CAPACITY * in_place), (0, 0)]
    caches = {0: [ort.OrtValue.ortvalue_from_numpy(np.pad(first[name], room)) for name in pasts]}
    binding = session.io_binding()
    binding.bind_output("logits")
    if in_place:
        for name, value in zip(pasts, caches[0], strict=True):
            binding.bind_ortvalue_input(name, value)
            binding.bind_ortvalue_output(name.replace(PAST, PRESENT), value)

    def decode(start: int, tokens: np.ndarray) -> np.ndarray:
        for name, array in token_inputs(names, start, tokens).items():
            binding.bind_cpu_input(name, array)
        binding.bind_output("logits")
        if not in_place:
            for name, value in zip(pasts, caches[start], strict=True):
                binding.bind_ortvalue_input(name, value)
                binding.bind_output(name.replace(PAST, PRESENT))
        session.run_with_iobinding(binding)
        outputs = binding.get_outputs_as_ortvaluevector()
        if not in_place:
            caches[start + len(tokens)] = binding.get_outputs()[1:]
        return outputs[0].numpy()[0, -1]

    return decode


def llama_decoder(file: Path, threads: int) -> Decoder:
    settings = {"n_threads": threads, "n_threads_batch": threads, "flash_attn": True}
    llama = llama_cpp.Llama(str(file), n_ctx=CAPACITY, verbose=False, **settings)

    def decode(start: int, tokens: np.ndarray) -> np.ndarray:
        llama.n_tokens = start
        llama.eval(tokens.tolist())
        logits = llama_cpp.llama_get_logits_ith(llama.ctx, -1)
        return np.ctypeslib.as_array(logits, (llama.n_vocab(),))

    return decode

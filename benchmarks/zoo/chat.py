"""Decoders that make one token at a time from a cache, each as its usual exporter leaves it."""

import subprocess
import tempfile
from pathlib import Path

import numpy as np
import onnx
import transformers
from onnxruntime.quantization import QuantType, quantize_dynamic
from onnxruntime.transformers.float16 import convert_float_to_float16
from optimum.exporters.onnx import main_export

from benchmarks.zoo.case import Case, Feed, reference
from benchmarks.zoo.inputs import PROSE, voice
from benchmarks.zoo.make import SMOLLM2

WHISPER = "openai/whisper-tiny"
PYTHON = Path(__file__).parents[2] / "toolchains/python"


def export_with_genai(precision: str) -> onnx.ModelProto:
    builder = "onnxruntime_genai.models.builder"
    # PyTorch must load its C++ library before the builder loads the system's, which is older.
    program = f"import torch, runpy; runpy.run_module('{builder}', run_name='__main__')"
    with tempfile.TemporaryDirectory() as folder:
        transformers.AutoModelForCausalLM.from_pretrained(SMOLLM2).save_pretrained(folder)
        transformers.AutoTokenizer.from_pretrained(SMOLLM2).save_pretrained(folder)
        flags = ["-i", folder, "-o", f"{folder}/out", "-c", f"{folder}/cache", "-p", precision]
        flags += ["-e", "cpu", "--extra_options", "hf_token=false"]
        command = [str(PYTHON), "--pins", "genai", "-c", program, *flags]
        built = subprocess.run(command, capture_output=True, text=True, check=False)
        assert built.returncode == 0, built.stderr
        return onnx.load(f"{folder}/out/model.onnx")


def step_and_prompt(
    model: onnx.ModelProto, heads: int, prompt: Feed, step: Feed
) -> tuple[Feed, Feed]:
    """Adds an empty cache to the prompt's inputs, and the cache that it leaves to the step's."""
    session = reference(model)
    for port in model.graph.input:
        if port.name.startswith("past_key_values."):
            dtype = onnx.helper.tensor_dtype_to_np_dtype(port.type.tensor_type.elem_type)
            prompt[port.name] = np.zeros((1, heads, 0, 64), dtype)
    prompt = {port.name: prompt[port.name] for port in model.graph.input}
    for port, value in zip(model.graph.output, session.run(None, prompt), strict=True):
        step[port.name.replace("present.", "past_key_values.")] = value
    return {name: step[name] for name in prompt}, prompt


def smollm2(model: onnx.ModelProto, l2: float) -> Case:
    tokens = transformers.AutoTokenizer.from_pretrained(SMOLLM2).encode(PROSE)

    def inputs(start: int, end: int) -> Feed:
        return {
            "input_ids": np.array([tokens[start:end]]),
            "attention_mask": np.ones((1, end), np.int64),
            "position_ids": np.arange(start, end)[None],
        }

    feeds = step_and_prompt(model, 3, inputs(0, 128), inputs(128, 129))
    dims = {"batch_size": 1, "sequence_length": 128, "past_sequence_length": 2048}
    return Case(model, [*feeds], dims, rtol=0, atol=100, l2=l2)


def smollm2_q4() -> Case:
    return smollm2(export_with_genai("int4"), l2=0.1)


def smollm2_f16() -> Case:
    model = convert_float_to_float16(export_with_genai("fp32"), disable_shape_infer=True)
    return smollm2(model, l2=0.02)


def smollm2_int8() -> Case:
    with tempfile.TemporaryDirectory() as folder:
        main_export(SMOLLM2, folder, task="text-generation-with-past", do_validation=False)
        quantized = Path(folder, "int8.onnx")
        quantize_dynamic(Path(folder, "model.onnx"), quantized, weight_type=QuantType.QInt8)
        return smollm2(onnx.load(quantized), l2=0.5)


def whisper_tiny_decoder() -> Case:
    with tempfile.TemporaryDirectory() as folder:
        task = "automatic-speech-recognition-with-past"
        main_export(WHISPER, folder, task=task, do_validation=False)
        encoder = reference(onnx.load(Path(folder, "encoder_model.onnx")))
        model = onnx.load(Path(folder, "decoder_model_merged.onnx"))
    extract = transformers.WhisperFeatureExtractor()
    features = extract(voice(12), sampling_rate=16000, return_tensors="np")
    (encoded,) = encoder.run(None, dict(features))
    tokenizer = transformers.AutoTokenizer.from_pretrained(
        WHISPER, language="en", task="transcribe"
    )

    def inputs(tokens: list[int], is_cached: bool) -> Feed:
        return {
            "input_ids": np.array([tokens]),
            "encoder_hidden_states": encoded,
            "use_cache_branch": np.array([is_cached]),
        }

    word = tokenizer.encode(" The", add_special_tokens=False)
    feeds = step_and_prompt(model, 6, inputs(tokenizer.prefix_tokens, False), inputs(word, True))
    return Case(model, [*feeds], {"batch_size": 1}, atol=2e-3)

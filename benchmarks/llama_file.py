"""Writes a Llama model from Hugging Face as a file that llama.cpp reads, with no tokenizer."""

import json
from pathlib import Path

import gguf
import llama_cpp
import ml_dtypes  # noqa: F401  It teaches NumPy the bf16 of the weights.
import numpy as np
from huggingface_hub import hf_hub_download
from safetensors.numpy import load_file

# GGUF's keys, and the same in config.json.
SIZES = {
    "attention.head_count": "num_attention_heads",
    "attention.head_count_kv": "num_key_value_heads",
    "block_count": "num_hidden_layers",
    "context_length": "max_position_embeddings",
    "embedding_length": "hidden_size",
    "feed_forward_length": "intermediate_size",
    "vocab_size": "vocab_size",
}


def pair_rotated_rows(weights: np.ndarray, head_size: int) -> np.ndarray:
    """The rotary embedding pairs rows i and i + size / 2 of a head. llama.cpp pairs neighbours."""
    order = np.arange(head_size).reshape(2, -1).T.ravel()
    return weights.reshape(-1, head_size, weights.shape[1])[:, order].reshape(weights.shape)


def write_q4_0(repository: str, folder: Path) -> Path:
    config = json.loads(Path(hf_hub_download(repository, "config.json")).read_text())
    wide, narrow = folder / "f32.gguf", folder / "q4_0.gguf"
    file = gguf.GGUFWriter(wide, "llama")
    file.add_tokenizer_model("no_vocab")
    for key, source in SIZES.items():
        file.add_uint32(f"llama.{key}", config[source])
    file.add_float32("llama.rope.freq_base", config["rope_theta"])
    file.add_float32("llama.attention.layer_norm_rms_epsilon", config["rms_norm_eps"])

    head_size = config["hidden_size"] // config["num_attention_heads"]
    gguf_names = gguf.TensorNameMap(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for name, stored in load_file(hf_hub_download(repository, "model.safetensors")).items():
        weights = stored.astype(np.float32)
        if name.endswith(("q_proj.weight", "k_proj.weight")):
            weights = pair_rotated_rows(weights, head_size)
        file.add_tensor(gguf_names[name.removesuffix(".weight")] + ".weight", weights)
    for write in file.write_header_to_file, file.write_kv_data_to_file, file.write_tensors_to_file:
        write()
    file.close()

    settings = llama_cpp.llama_model_quantize_default_params()
    settings.ftype = llama_cpp.LLAMA_FTYPE_MOSTLY_Q4_0
    if llama_cpp.llama_model_quantize(bytes(wide), bytes(narrow), settings) != 0:
        raise RuntimeError(f"llama.cpp could not quantise {repository}")
    return narrow

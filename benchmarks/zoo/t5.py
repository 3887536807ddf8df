"""T5 with its greedy search as one ONNX Loop."""

import numpy as np
import onnx
import torch
import transformers
from huggingface_hub import hf_hub_download
from onnx import TensorProto, helper, numpy_helper
from tokenizers import Tokenizer
from torch import Tensor, nn

from benchmarks.zoo.case import Case
from benchmarks.zoo.exporting import export
from benchmarks.zoo.inputs import PROSE


class T5Encode(nn.Module):
    """Returns the encoder's output, then each decoder layer's cross-attention key and value."""

    def __init__(self, t5: nn.Module) -> None:
        super().__init__()
        self.t5 = t5

    def forward(self, input_ids: Tensor) -> list[Tensor]:
        memory = self.t5.encoder(input_ids).last_hidden_state
        layers = [block.layer[1].EncDecAttention for block in self.t5.decoder.block]
        heads = 1, -1, self.t5.config.num_heads, self.t5.config.d_kv
        return [memory] + [
            f(memory).view(heads).transpose(1, 2) for a in layers for f in (a.k, a.v)
        ]


class T5Step(nn.Module):
    """Returns the Loop body outputs: go on, next input, grown cache, token, log probability."""

    def __init__(self, t5: nn.Module) -> None:
        super().__init__()
        self.t5 = t5

    def forward(self, token: Tensor, memory: Tensor, *cache: Tensor) -> list[Tensor]:
        own, cross = cache[: len(cache) // 2], cache[len(cache) // 2 :]
        layers = tuple(zip(own[::2], own[1::2], cross[::2], cross[1::2], strict=True))
        past = transformers.EncoderDecoderCache.from_legacy_cache(layers)
        result = self.t5(encoder_outputs=(memory,), decoder_input_ids=token, past_key_values=past)
        score, token = result.logits.log_softmax(2).max(2)
        grown = [x for layer in result.past_key_values.to_legacy_cache() for x in layer[:2]]
        word = token[0, 0]
        return [word != self.t5.config.eos_token_id, token, *grown, word, score[0, 0]]


def t5_small_greedy() -> Case:
    repo = "google-t5/t5-small"
    t5 = transformers.T5ForConditionalGeneration.from_pretrained(repo)
    tokenizer = Tokenizer.from_file(hf_hub_download(repo, "tokenizer.json"))
    prompts = (
        "translate English to German: " + PROSE.split(". ")[1] + ".",
        "translate English to French: It is cold.",
        "summarize: " + PROSE,
    )
    ids = [torch.tensor([tokenizer.encode(prompt).ids]) for prompt in prompts]
    own, cross, grown = (
        [f"{kind}{i}" for i in range(2 * t5.config.num_decoder_layers)]
        for kind in ("past", "cross", "grown")
    )
    encoded = dict(zip(["memory", *cross], T5Encode(t5)(ids[0]), strict=True))
    axes = {"input_ids": {1: "length"}, "memory": {1: "length"}} | {n: {2: "length"} for n in cross}
    model = export(T5Encode(t5), {"input_ids": ids[0]}, list(encoded), axes)

    start = torch.tensor([[t5.config.decoder_start_token_id]])
    cache = torch.zeros(1, t5.config.num_heads, 3, t5.config.d_kv)
    inputs = {"token": start, "memory": encoded["memory"]}
    inputs |= {name: cache.clone() for name in own} | {name: encoded[name] for name in cross}
    axes |= {name: {2: "past"} for name in own} | {name: {2: "grown"} for name in grown}
    step = export(T5Step(t5), inputs, ["go_on", "next", *grown, "word", "score"], axes)
    step = onnx.compose.add_prefix_graph(step.graph, "step/", rename_inputs=False)

    # The body reads the encoder's results and all weights from the outer graph.
    graph, value = model.graph, helper.make_tensor_value_info
    counters = [value("index", TensorProto.INT64, []), value("running", TensorProto.BOOL, [])]
    carried = [x for x in step.input if x.name in ("token", *own)]
    body = helper.make_graph(step.node, "step", counters + carried, step.output)
    table = next(x for x in graph.initializer if "shared" in x.name or "embed_tokens" in x.name)
    twin = next(x for x in step.initializer if x.raw_data == table.raw_data)
    for node in body.node:
        node.input[:] = [table.name if name == twin.name else name for name in node.input]
    constants = {"limit": 64, "run": True, "start": start, "no_past": cache[:, :, :0].shape}
    graph.initializer.extend(x for x in step.initializer if x.name != twin.name)
    graph.initializer.extend(
        numpy_helper.from_array(np.asarray(x), n) for n, x in constants.items()
    )
    finals = [f"final_{x.name}" for x in carried]
    initial = ["limit", "run", "start", *["empty"] * len(own)]
    # The empty cache is computed, since OpenVINO reads an empty initializer as a scalar.
    graph.node.append(helper.make_node("ConstantOfShape", ["no_past"], ["empty"]))
    graph.node.append(helper.make_node("Loop", initial, [*finals, "tokens", "scores"], body=body))
    del graph.output[:]
    graph.output.append(value("tokens", TensorProto.INT64, ["steps"]))
    graph.output.append(value("scores", TensorProto.FLOAT, ["steps"]))
    return Case(model, [{"input_ids": x.numpy()} for x in ids], {"length": 256})

"""The zoo's text encoders, and its recurrent translator."""

import numpy as np
import onnx
import torch
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer
from torch import Tensor, nn

from benchmarks.zoo.case import Case
from benchmarks.zoo.exporting import export
from benchmarks.zoo.inputs import token_batch


def minilm(file: str = "model.onnx") -> Case:
    repo = "Xenova/all-MiniLM-L6-v2"
    tokenizer = Tokenizer.from_file(hf_hub_download(repo, "tokenizer.json"))
    feeds = [token_batch(tokenizer, *shape) for shape in ((1, 128), (1, 16), (3, 37))]
    for feed in feeds:
        feed["token_type_ids"] = np.zeros_like(feed["input_ids"])
    model = onnx.load(hf_hub_download(repo, f"onnx/{file}"))
    return Case(model, feeds, {"batch_size": 4, "sequence_length": 256})


def minilm_int8() -> Case:
    case = minilm("model_quantized.onnx")
    return Case(case.model, case.feeds, case.dims, rtol=0, atol=4, l2=0.25)


class Seq2Seq(nn.Module):
    """A bidirectional GRU encoder and a GRU decoder with attention, searched greedily."""

    def __init__(self, words: int = 4096, width: int = 256) -> None:
        super().__init__()
        self.start, self.end, self.limit = 1, 2, 64
        self.embed = nn.Embedding(words, width)
        self.encoder = nn.GRU(width, width, bidirectional=True)
        self.decoder = nn.GRU(width, width)
        self.attend = nn.Linear(2 * width, width)
        self.mix = nn.Linear(3 * width, width)
        self.project = nn.Linear(width, words)
        nn.init.normal_(self.project.weight, std=0.5)
        # Untrained weights would never stop, so the end token gains on the rest at each step.
        self.register_buffer("end_gain", 0.25 * (torch.arange(words) == self.end))

    def forward(self, source: Tensor) -> tuple[Tensor, Tensor]:
        memory, hidden = self.encoder(self.embed(source).unsqueeze(1))
        memory, hidden = memory[:, 0], hidden[1:]
        keys = self.attend(memory)
        token = torch.full([1], self.start, dtype=torch.long)
        tokens: list[Tensor] = []
        scores: list[Tensor] = []
        step = 0
        while step < self.limit and bool(token[0] != self.end):
            state, hidden = self.decoder(self.embed(token).unsqueeze(0), hidden)
            context = torch.softmax(state[0] @ keys.t(), 1) @ memory
            logits = self.project(torch.tanh(self.mix(torch.cat([state[0], context], 1))))
            score, token = torch.log_softmax(logits + step * self.end_gain, 1).max(1)
            tokens.append(token)
            scores.append(score)
            step += 1
        return torch.cat(tokens), torch.cat(scores)


def seq2seq_gru() -> Case:
    module = torch.jit.script(Seq2Seq().eval())
    sources = [torch.randint(3, 4096, (length,)) for length in (24, 5, 57)]
    axes = {"source": {0: "length"}, "tokens": {0: "steps"}, "scores": {0: "steps"}}
    model = export(module, {"source": sources[0]}, ["tokens", "scores"], axes)
    return Case(model, [{"source": x.numpy()} for x in sources], {"length": 64}, rtol=1e-5)

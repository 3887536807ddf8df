"""The zoo's speech models."""

import numpy as np
import torch
import transformers
from torch import nn

from benchmarks.zoo.case import Case, reference
from benchmarks.zoo.exporting import calibrate, export, published
from benchmarks.zoo.inputs import mfcc, voice


def whisper_tiny_encoder() -> Case:
    encoder = transformers.WhisperModel.from_pretrained("openai/whisper-tiny").encoder
    extract = transformers.WhisperFeatureExtractor()
    features = extract(voice(12), sampling_rate=16000, return_tensors="pt").input_features
    model = export(encoder, {"input_features": features}, ["last_hidden_state"])
    return Case(model, [{"input_features": features.numpy()}], atol=5e-3)


def silero_vad() -> Case:
    model = published("silero-vad", "silero_vad/data/silero_vad.onnx")
    session = reference(model)
    feeds = []
    for batch, rate in (1, 16000), (1, 8000), (3, 16000):
        waves = np.stack([voice(1, rate, seed) for seed in range(batch)])
        hop, context = rate * 32 // 1000, rate * 4 // 1000
        state = np.zeros((2, batch, 128), np.float32)
        for start in range(0, 4 * hop, hop):  # The last chunk is kept, with the state before it.
            chunk = waves[:, start : start + context + hop].copy()
            feed = {"input": chunk, "state": state, "sr": np.array(rate, np.int64)}
            _, state = session.run(None, feed)
        feeds.append(feed)
    return Case(model, feeds, {"input[0]": 4, "input[1]": 576, "state[1]": 4})


def kws_dscnn() -> Case:
    def unit(conv: nn.Conv2d) -> list[nn.Module]:
        return [conv, nn.BatchNorm2d(64), nn.ReLU()]

    layers = unit(nn.Conv2d(1, 64, (10, 4), stride=2, padding=(5, 1)))
    for _ in range(4):
        layers += unit(nn.Conv2d(64, 64, 3, padding=1, groups=64)) + unit(nn.Conv2d(64, 64, 1))
    layers += [nn.AvgPool2d((25, 5)), nn.Flatten(), nn.Linear(64, 12), nn.Softmax(1)]
    module = nn.Sequential(*layers)
    clips = torch.tensor(np.stack([mfcc(voice(1, seed=seed)) for seed in range(16)]))[:, None]
    calibrate(module, clips)
    model = export(module, {"mfcc": clips[:1]}, ["probabilities"])
    return Case(model, [{"mfcc": clips[:1].numpy()}], rtol=1e-4, atol=1e-6)

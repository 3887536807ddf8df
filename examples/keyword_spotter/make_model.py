"""Writes model.onnx, a small DS-CNN in int8 that tells a rising whistle from a falling one."""

from pathlib import Path

import onnx
import torch
from torch import Tensor, nn

from benchmarks.zoo.exporting import export, quantize

FRAMES, BANDS, WIDTH = 49, 10, 16
SLOPES = (0, 1, -1)  # Of silence, "up" and "down", in the order of main.c.


def spectrograms(words: Tensor) -> Tensor:
    """Noise, and for each word but silence a line that crosses the bands at some pace."""
    clips = 0.4 * torch.rand(len(words), 1, FRAMES, BANDS)
    frames = torch.arange(FRAMES)
    for clip, word in zip(clips, words.tolist(), strict=True):
        pace = SLOPES[word] * (0.15 + 0.1 * torch.rand(()))
        bands = (BANDS / 2 + pace * (frames - FRAMES / 2)).long().clamp(0, BANDS - 1)
        clip[0, frames, bands] += abs(SLOPES[word])
    return clips


def network() -> nn.Module:
    def unit(conv: nn.Conv2d) -> list[nn.Module]:
        return [conv, nn.BatchNorm2d(WIDTH), nn.ReLU()]

    layers = unit(nn.Conv2d(1, WIDTH, (10, 4), stride=2, padding=(5, 1)))
    for _ in range(2):
        layers += unit(nn.Conv2d(WIDTH, WIDTH, 3, padding=1, groups=WIDTH))
        layers += unit(nn.Conv2d(WIDTH, WIDTH, 1))
    return nn.Sequential(
        *layers, nn.AvgPool2d((25, 5)), nn.Flatten(), nn.Linear(WIDTH, len(SLOPES))
    )


def main() -> None:
    torch.manual_seed(0)
    torch.set_num_threads(1)
    module = network()
    optimizer = torch.optim.Adam(module.parameters(), 0.01)
    for _ in range(150):
        words = torch.randint(len(SLOPES), (32,))
        optimizer.zero_grad()
        nn.functional.cross_entropy(module(spectrograms(words)), words).backward()
        optimizer.step()
    clips = spectrograms(torch.arange(30) % len(SLOPES))
    model = export(module.eval(), {"spectrogram": clips[:1]}, ["scores"])
    model = quantize(model, [{"spectrogram": clip[None].numpy()} for clip in clips])
    onnx.save(model, Path(__file__).with_name("model.onnx"))


if __name__ == "__main__":
    main()

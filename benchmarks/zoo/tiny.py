"""The four architectures of MLPerf Tiny, with seeded weights, in int8."""

import torch
from torch import Tensor, nn

from benchmarks.zoo.audio import kws_dscnn
from benchmarks.zoo.camera import on_photos, unit
from benchmarks.zoo.case import Case
from benchmarks.zoo.exporting import export, quantize


class Residual(nn.Module):
    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        stride = outputs // inputs
        self.long = nn.Sequential(
            unit(inputs, outputs, 3, stride), unit(outputs, outputs, 3, activation=nn.Identity)
        )
        self.short = nn.Identity() if stride == 1 else nn.Conv2d(inputs, outputs, 1, stride)

    def forward(self, x: Tensor) -> Tensor:
        return torch.relu(self.long(x) + self.short(x))


def classifier(width: int, classes: int) -> list[nn.Module]:
    return [nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(width, classes), nn.Softmax(1)]


def in_bytes(case: Case) -> Case:
    model = quantize(case.model, case.feeds, per_channel=True)
    return Case(model, case.feeds[:1], rtol=0, atol=100, l2=0.1)


def tiny_kws() -> Case:
    return in_bytes(kws_dscnn())


def tiny_vww() -> Case:
    layers, width = [unit(3, 8, 3, 2)], 8
    for outputs in 16, 32, 32, 64, 64, *[128] * 6, 256, 256:
        stride = 2 if 8 < width < outputs else 1
        layers += [unit(width, width, 3, stride, groups=width), unit(width, outputs)]
        width = outputs
    return in_bytes(on_photos(nn.Sequential(*layers, *classifier(256, 2)), 96, ["probabilities"]))


def tiny_ic() -> Case:
    layers = [unit(3, 16, 3), Residual(16, 16), Residual(16, 32), Residual(32, 64)]
    return in_bytes(on_photos(nn.Sequential(*layers, *classifier(64, 10)), 32, ["probabilities"]))


def tiny_ad() -> Case:
    layers: list[nn.Module] = []
    width = 640
    for outputs in *[128] * 4, 8, *[128] * 4:
        layers += [nn.Linear(width, outputs), nn.ReLU()]
        width = outputs
    frames = torch.randn(8, 1, 640)
    model = export(nn.Sequential(*layers, nn.Linear(128, 640)), {"frames": frames[0]}, ["rebuilt"])
    return in_bytes(Case(model, [{"frames": each.numpy()} for each in frames]))

"""Single layers of seeded shapes, in which to look for slow default schedules."""

import random
from collections.abc import Callable
from functools import partial

import torch
from torch import nn

from benchmarks.networks import case_of
from benchmarks.zoo.case import Case

CHANNELS = (1, 3, 4, 8, 12, 16, 24, 32, 40, 58, 64, 96, 128, 176, 256, 384)
SIDES = (7, 10, 13, 14, 20, 28, 33, 40, 56, 80, 112)
# So that each takes well under a millisecond, and far longer than a call from Python.
ELEMENTS = range(20_000, 800_000)
MOST_MULTIPLY_ADDS = 150e6

Draw = Callable[[random.Random, int], tuple[str, nn.Module]]


def dense(rng: random.Random, channels: int) -> tuple[str, nn.Module]:
    outputs, taps = rng.choice(CHANNELS), rng.choice((1, 3, 3, 5, 7))
    stride, dilation = rng.choice(((1, 1), (1, 1), (2, 1), (1, 2), (1, 6)))
    layer = nn.Conv2d(channels, outputs, taps, stride, taps // 2 * dilation, dilation)
    return f"to{outputs}_k{taps}_s{stride}_d{dilation}", layer


def depthwise(rng: random.Random, channels: int) -> tuple[str, nn.Module]:
    taps, times = rng.choice((3, 5, 7, 9, 11)), rng.choice((1, 1, 1, 2))
    stride, dilation = rng.choice(((1, 1), (1, 1), (2, 1), (1, 2)))
    padding = taps // 2 * dilation
    layer = nn.Conv2d(channels, times * channels, taps, stride, padding, dilation, channels)
    return f"x{times}_k{taps}_s{stride}_d{dilation}", layer


def grouped(rng: random.Random, channels: int) -> tuple[str, nn.Module]:
    members = rng.choice([size for size in (2, 4, 8, 16, 32) if channels % size == 0] or [1])
    taps, stride = rng.choice((1, 3, 3)), rng.choice((1, 1, 2))
    layer = nn.Conv2d(channels, channels, taps, stride, taps // 2, groups=channels // members)
    return f"of{members}_k{taps}_s{stride}", layer


def transposed(rng: random.Random, channels: int) -> tuple[str, nn.Module]:
    outputs, taps = rng.choice(CHANNELS[:12]), rng.choice((2, 3, 4))
    layer = nn.ConvTranspose2d(channels, outputs, taps, 2, (taps - 1) // 2, taps % 2)
    return f"to{outputs}_k{taps}", layer


def pool(rng: random.Random, channels: int) -> tuple[str, nn.Module]:
    kind, taps = rng.choice((nn.MaxPool2d, nn.AvgPool2d)), rng.choice((2, 3, 5, 9))
    stride = rng.choice((1, 2))
    return f"{kind.__name__[:3].lower()}_k{taps}_s{stride}", kind(taps, stride, (taps - 1) // 2)


def other(rng: random.Random, channels: int) -> tuple[str, nn.Module]:
    layers = {
        "bilinear": nn.Upsample(scale_factor=2.0, mode="bilinear"),
        "shrink": nn.Upsample(scale_factor=0.6, mode="bilinear"),
        "group_norm": nn.GroupNorm(1 if channels % 4 else 4, channels),
        "softmax": nn.Softmax(1),
        "gelu": nn.GELU(),
        "reflect": nn.ReflectionPad2d(3),
    }
    return rng.choice(list(layers.items()))


def between_convolutions(layer: nn.Module, channels: int, side: int, any_size: bool) -> Case:
    """Small convolutions on both sides give the layer the layout that it has in a network."""
    outputs = getattr(layer, "out_channels", channels)
    module = nn.Sequential(
        nn.Conv2d(8, channels, 1), nn.ReLU(), layer, nn.ReLU(), nn.Conv2d(outputs, 8, 1)
    )
    return case_of(module, torch.rand(1, 8, side, side), any_size)


def sweep(count: int, seed: int) -> dict[str, Callable[[], Case]]:
    """One layer in five has a dynamic height and width."""
    rng = random.Random(seed)
    draws: tuple[Draw, ...] = dense, depthwise, dense, grouped, transposed, pool, other
    cases: dict[str, Callable[[], Case]] = {}
    while len(cases) < count:
        draw, channels, side = (
            draws[len(cases) % len(draws)],
            rng.choice(CHANNELS),
            rng.choice(SIDES),
        )
        text, layer = draw(rng, channels)
        weights = sum(parameter.numel() for parameter in layer.parameters())
        if channels * side**2 not in ELEMENTS or weights * side**2 > MOST_MULTIPLY_ADDS:
            continue
        any_size = rng.random() < 0.2
        name = f"{draw.__name__}_{channels}x{side}_{text}" + "_any_size" * any_size
        cases[name] = partial(between_convolutions, layer, channels, side, any_size)
    return cases

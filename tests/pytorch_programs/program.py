"""A PyTorch program, the inputs that it takes, and the table of them all."""

import zlib

import torch
from torch import nn

# A value for each dynamic axis. Programs are exported at the first sizes, and run at all of them.
SIZES = [
    {"n": 3, "t": 5, "m": 6, "k": 7, "h": 12, "w": 10},
    {"n": 1, "t": 1, "m": 1, "k": 4, "h": 8, "w": 8},
    {"n": 2, "t": 9, "m": 2, "k": 11, "h": 15, "w": 21},
    {"n": 1, "t": 4, "m": 3, "k": 8, "h": 17, "w": 9},
]

PROGRAMS = {}

torch.manual_seed(0)  # The programs make their layers when they are imported.


class Program(nn.Module):
    def __init__(self, function, inputs, layers):
        super().__init__()
        self.function, self.layers = function, nn.ModuleList(layers)
        self.kinds, axes = zip(*(text.split(":") for text in inputs.split()), strict=True)
        self.axes = [[axis for axis in text.split(",") if axis] for text in axes]
        self.seed = zlib.crc32(function.__name__.encode())

    def forward(self, *inputs):
        return self.function(*inputs, *self.layers)

    def inputs(self, sizes):
        generator = torch.Generator().manual_seed(self.seed + sum(sizes.values()))
        values = []
        for kind, axes in zip(self.kinds, self.axes, strict=True):
            shape = [sizes.get(axis) or int(axis) for axis in axes]
            if kind == "float":
                values.append(torch.randn(shape, generator=generator))
            elif kind == "bool":
                values.append(torch.rand(shape, generator=generator) < 0.5)
            else:
                values.append(torch.randint(int(kind), shape, generator=generator))
        return tuple(values)

    def dynamic_axes(self):
        return [{i: axis for i, axis in enumerate(axes) if axis.isalpha()} for axes in self.axes]


def program(inputs, *layers):
    """Adds a function that takes the inputs and then the layers.

    An input is written as `float:n,4`, as `bool:n`, or as `10:n,t` for integers below 10.
    """

    def add(function):
        assert function.__name__ not in PROGRAMS
        PROGRAMS[function.__name__] = Program(function, inputs, layers).eval()
        return function

    return add

"""Networks of the kinds that run behind a camera, in f32 and as ONNX Runtime quantises them."""

import torch
from onnxruntime.quantization import QuantFormat
from torch import Tensor, nn

from benchmarks.zoo.case import Case
from benchmarks.zoo.exporting import calibrate, export, quantize
from benchmarks.zoo.inputs import photos


def unit(
    inputs: int,
    outputs: int,
    side: int = 1,
    stride: int = 1,
    activation: type[nn.Module] = nn.ReLU,
    groups: int = 1,
) -> nn.Module:
    conv = nn.Conv2d(inputs, outputs, side, stride, side // 2, groups=groups, bias=False)
    return nn.Sequential(conv, nn.BatchNorm2d(outputs), activation())


def smooth_unit(inputs: int, outputs: int, side: int = 1, stride: int = 1) -> nn.Module:
    return unit(inputs, outputs, side, stride, nn.SiLU)


class SplitStage(nn.Module):
    """Half of the channels go through residual pairs, and every step's result is kept."""

    def __init__(self, inputs: int, outputs: int, pairs: int) -> None:
        super().__init__()
        half = outputs // 2
        self.enter = smooth_unit(inputs, outputs)
        self.pairs = nn.ModuleList(
            nn.Sequential(smooth_unit(half, half, 3), smooth_unit(half, half, 3))
            for _ in range(pairs)
        )
        self.leave = smooth_unit(outputs + pairs * half, outputs)

    def forward(self, x: Tensor) -> Tensor:
        kept = list(self.enter(x).chunk(2, 1))
        for pair in self.pairs:
            kept.append(kept[-1] + pair(kept[-1]))
        return self.leave(torch.cat(kept, 1))


class Detector(nn.Module):
    """A pyramid of features, with boxes and 20 scores for each cell at two scales."""

    def __init__(self) -> None:
        super().__init__()

        def down(inputs: int, pairs: int) -> nn.Module:
            wide = 2 * inputs
            return nn.Sequential(smooth_unit(inputs, wide, 3, 2), SplitStage(wide, wide, pairs))

        self.to_fine = nn.Sequential(smooth_unit(3, 16, 3, 2), down(16, 1), down(32, 2))
        self.to_coarse = nn.Sequential(down(64, 2), smooth_unit(128, 64))
        self.pool, self.pooled = nn.MaxPool2d(5, 1, 2), smooth_unit(192, 128)
        self.merge = SplitStage(192, 64, 1)
        self.heads = nn.ModuleList(
            nn.Sequential(smooth_unit(width, 64, 3), nn.Conv2d(64, 24, 1)) for width in (64, 128)
        )

    def forward(self, image: Tensor) -> tuple[Tensor, Tensor]:
        fine = self.to_fine(image)
        coarse = self.to_coarse(fine)
        once = self.pool(coarse)
        coarse = self.pooled(torch.cat([coarse, once, self.pool(once)], 1))
        fine = self.merge(torch.cat([nn.functional.interpolate(coarse, scale_factor=2), fine], 1))
        cells = [head(x).flatten(2) for head, x in zip(self.heads, (fine, coarse), strict=True)]
        boxes, scores = torch.cat(cells, 2).split([4, 20], 1)
        return boxes, scores.sigmoid()


class Segmenter(nn.Module):
    """One level of a U-shaped network, which holds the levels below it."""

    def __init__(self, inputs: int, width: int, levels: int) -> None:
        super().__init__()
        self.enter = nn.Sequential(unit(inputs, width, 3), unit(width, width, 3))
        self.below = None
        if levels > 1:
            bilinear = nn.Sequential(unit(2 * width, width), nn.Upsample(None, 2, "bilinear"))
            up = nn.ConvTranspose2d(2 * width, width, 2, 2) if levels % 2 == 0 else bilinear
            self.below = nn.Sequential(nn.MaxPool2d(2), Segmenter(width, 2 * width, levels - 1), up)
            self.leave = nn.Sequential(unit(2 * width, width, 3), unit(width, width, 3))

    def forward(self, x: Tensor) -> Tensor:
        x = self.enter(x)
        return x if self.below is None else self.leave(torch.cat([x, self.below(x)], 1))


class ShuffleBlock(nn.Module):
    """Two branches, whose channels are then dealt out in turn."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        half, self.stride = outputs // 2, 1 if inputs == outputs else 2

        def separable(width: int) -> nn.Module:
            return nn.Sequential(
                unit(width, width, 3, self.stride, nn.Identity, width), unit(width, half)
            )

        self.left = nn.Identity() if self.stride == 1 else separable(inputs)
        self.right = nn.Sequential(
            unit(half if self.stride == 1 else inputs, half), separable(half)
        )

    def forward(self, x: Tensor) -> Tensor:
        left, right = x.chunk(2, 1) if self.stride == 1 else (x, x)
        x = torch.cat([self.left(left), self.right(right)], 1)
        return x.unflatten(1, (2, -1)).transpose(1, 2).flatten(1, 2)


def on_photos(module: nn.Module, size: int, outputs: list[str]) -> Case:
    images = photos(8, size)
    calibrate(module, images)
    feeds = [{"image": image[None].numpy()} for image in images]
    return Case(export(module, {"image": images[:1]}, outputs), feeds)


def in_bytes(case: Case, form: QuantFormat) -> Case:
    model = quantize(case.model, case.feeds, quant_format=form)
    return Case(model, case.feeds[:1], rtol=0, atol=100, l2=0.1)


def detector() -> Case:
    return on_photos(Detector(), 320, ["boxes", "scores"])


def segmenter() -> Case:
    return on_photos(nn.Sequential(Segmenter(3, 16, 4), nn.Conv2d(16, 3, 1)), 160, ["classes"])


def shuffler() -> Case:
    layers, width = [unit(3, 24, 3, 2), nn.MaxPool2d(3, 2, 1)], 24
    for stage, blocks in (116, 3), (232, 6), (464, 3):
        for _ in range(blocks):
            layers.append(ShuffleBlock(width, stage))
            width = stage
    layers += [unit(width, 1024), nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(1024, 100)]
    return on_photos(nn.Sequential(*layers), 224, ["logits"])


def detector_int8() -> Case:
    return in_bytes(detector(), QuantFormat.QDQ)


def segmenter_int8() -> Case:
    return in_bytes(segmenter(), QuantFormat.QDQ)


def shuffler_int8() -> Case:
    return in_bytes(shuffler(), QuantFormat.QOperator)

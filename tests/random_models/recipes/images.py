"""Convolution, pooling and resampling."""

import math

import numpy as np

from tests.random_models.recipes.shapes import i64
from tests.random_models.recipes.table import recipe


def image(g, types, least_rank=3, most_rank=5):
    if g.chance(0.75):
        return g.tensor(types, least_rank, most_rank, empty=False)
    # As wide as the layers of a real network, for the vector paths.
    shape = [g.choice([1, 1, 2]), g.choice([3, 8, 16, 24, 35, 64]), *g.ints(2, 3, 12)]
    return g.new(g.array(shape, g.dtype(g.types(types) if isinstance(types, str) else types)))


def window(g, extents, dilates=True):
    """Settings for a window that fits, and that is never all padding."""
    if len(extents) == 2 and g.chance(0.3):
        return {"kernel_shape": [3, 3], "pads": [1] * 4, "strides": g.maybe([2, 2], 0.3)}
    sizes = [g.randint(1, min(extent, 4)) for extent in extents]
    settings = {"kernel_shape": sizes, "strides": g.maybe(g.ints(len(sizes), 1, 3))}
    if g.chance(0.25):
        return settings | {"auto_pad": g.choice(["SAME_UPPER", "SAME_LOWER", "VALID"])}
    dilations = [
        1 + (2 * k - 1 <= n and g.chance(0.5)) for k, n in zip(sizes, extents, strict=True)
    ]
    return settings | {
        "pads": g.maybe([g.randrange(size) for size in sizes * 2], 0.7),
        "dilations": g.maybe(dilations, 0.4 * dilates),
    }


def filters(g, x):
    """The shape of a convolution's weights, and its settings."""
    channels = g[x].shape[1]
    group = g.choice([1, 1, channels, g.choice([n for n in (1, 2, 3, 4) if channels % n == 0])])
    settings = window(g, g[x].shape[2:]) | {"group": group}
    count = group * (g.choice([1, 1, 2, 8]) if group > 1 else g.choice([1, 2, 5, 16, 19, 32, 64]))
    shape = [count, channels // group, *settings["kernel_shape"]]
    return shape, settings | {"kernel_shape": g.maybe(settings["kernel_shape"])}


@recipe("Conv", 8)
def conv(g, op, x=None):
    x = x or image(g, op)
    shape, settings = filters(g, x)
    weights = g.weights(shape, g[x].dtype, 1 if g.whole else max(math.prod(shape[1:]), 1) ** -0.5)
    return g.node(op, x, weights, g.maybe(g.weights(shape[:1], g[x].dtype)), **settings)


@recipe("ConvTranspose", 3)
def conv_transpose(g, op):
    x = image(g, op)
    (count, share, *sizes), settings = filters(g, x)
    weights = g.weights([g[x].shape[1], count // settings["group"], *sizes], g[x].dtype)
    strides = settings["strides"] or [1] * len(sizes)
    if any(np.greater(strides, sizes)):
        settings.pop("auto_pad", None)  # The oracle's result is then shorter than the standard's.
    extra = None if "auto_pad" in settings else g.maybe([g.randrange(s) for s in strides])
    g.node(
        op, x, weights, g.maybe(g.weights([count], g[x].dtype)), output_padding=extra, **settings
    )


@recipe("DeformConv")
def deform_conv(g, op):
    batch, group, offset_group, kh, kw = g.ints(5, 1, 2)
    height, width = g.ints(2, 1, 5)
    x = g.shaped([batch, 4, height + kh - 1, width + kw - 1], np.float32)
    taps = offset_group * kh * kw
    offsets = g.weights([batch, 2 * taps, height, width], np.float32)
    mask = g.maybe(g.weights([batch, taps, height, width], np.float32))
    weights, bias = g.weights([2, 4 // group, kh, kw], np.float32), g.weights([2], np.float32)
    g.node(op, x, weights, offsets, g.maybe(bias), mask, group=group, offset_group=offset_group)


@recipe("AveragePool LpPool MaxPool", 3)
def pool(g, op):
    x = image(g, op)
    settings = window(g, g[x].shape[2:])
    g.node(
        op,
        x,
        outputs=[True, op == "MaxPool" and g.opset > 7 and g.chance(0.3)],
        ceil_mode=None if "auto_pad" in settings else g.flag(),
        count_include_pad=g.flag(),
        storage_order=g.flag(),
        p=g.choice([None, 1, 2, 3]),
        **settings,
    )


@recipe("GlobalAveragePool GlobalLpPool GlobalMaxPool")
def global_pool(g, op):
    g.node(op, image(g, op), p=g.choice([None, 1, 3]))


@recipe("MaxUnpool")
def unpool(g, op):
    x = image(g, [np.float32])
    sizes = [g.randint(1, min(extent, 3)) for extent in g[x].shape[2:]]
    shape = [*g[x].shape[:2], *(n // k for n, k in zip(g[x].shape[2:], sizes, strict=True))]
    places = i64(g.sample(range(math.prod(shape + sizes)), math.prod(shape))).reshape(shape)
    g.node(op, g.shaped(shape, np.float32), g.new(places), kernel_shape=sizes, strides=sizes)


@recipe("Col2Im")
def col2im(g, op):
    block, strides, counts = (np.array(g.ints(2, 1, 3)) for _ in range(3))
    x = g.shaped([g.randint(1, 2), g.randint(1, 3) * block.prod(), counts.prod()], np.float32)
    size = (counts - 1) * strides + block
    g.node(op, x, image_shape=size, block_shape=block, strides=strides)


@recipe("Resize", 4)
@recipe("Upsample")
def resize(g, op):
    x = image(g, [np.float32], 4, 4)
    mode = g.choice([None, "nearest", "linear"] + ["cubic"] * (g.opset >= 11))
    # Exact in binary, so that no coordinate lies on a step by rounding alone.
    factors = [1, 2, 4] if op == "Upsample" else [0.5, 1, 2, 4]
    scales = np.float32([1, 1, *g.choices(factors, k=2)])
    transforms = [None, "asymmetric", "half_pixel", "pytorch_half_pixel"]
    settings = {"scales": scales}
    if op == "Resize" and g.opset >= 11 and mode in ("linear", "cubic") and g.chance(0.5):
        settings = {"sizes": i64([*g[x].shape[:2], *g.ints(2, 1, 12)])}
        transforms += ["align_corners"] + ["half_pixel_symmetric"] * (g.opset >= 19)
    if 11 <= g.opset < 13:
        settings = {"roi": np.float32([]), "scales": np.float32([])} | settings
    g.node(
        op,
        x,
        mode=mode,
        coordinate_transformation_mode=g.choice(transforms),
        nearest_mode=g.choice([None, "round_prefer_floor", "round_prefer_ceil", "floor", "ceil"]),
        antialias=g.flag() if mode in ("linear", "cubic") else None,
        cubic_coeff_a=g.maybe(-0.5),
        exclude_outside=g.flag() if mode == "cubic" else None,
        **settings,
    )


@recipe("GridSample")
def grid_sample(g, op):
    x = image(g, [np.float32], 4, 4)
    grid = g.numbers.uniform(-1.3, 1.3, [g[x].shape[0], *g.ints(2, 1, 5), 2])
    prefix = "" if g.opset >= 20 else "bi"
    g.node(
        op,
        x,
        g.new(np.float32(grid)),
        mode=g.choice([None, "nearest", prefix + "linear", prefix + "cubic"]),
        padding_mode=g.choice([None, "zeros", "border", "reflection"]),
        align_corners=g.flag(),
    )


@recipe("AffineGrid")
def affine_grid(g, op):
    batch, rank = g.randint(1, 2), g.randint(2, 3)
    theta = g.shaped([batch, rank, rank + 1], np.float32)
    g.node(op, theta, size=i64([batch, 1, *g.ints(rank, 2, 5)]), align_corners=g.flag())


@recipe("MaxRoiPool RoiAlign")
def regions(g, op):
    x = image(g, [np.float32], 4, 4)
    count = g.randint(1, 3)
    corners = np.sort(g.numbers.uniform(0, g[x].shape[:1:-1], [count, 2, 2]), 1).reshape(count, 4)
    images = i64(g.ints(count, 0, g[x].shape[0] - 1))
    scale = g.maybe(0.5)
    if op == "MaxRoiPool":
        rois = g.new(np.float32(np.c_[images, corners]))
        g.node(op, x, rois, pooled_shape=g.ints(2, 1, 3), spatial_scale=scale)
        return
    g.node(
        op,
        x,
        g.new(np.float32(corners)),
        g.new(images),
        mode=g.maybe("max"),
        output_height=g.randint(1, 3),
        output_width=g.randint(1, 3),
        sampling_ratio=g.randint(0, 2),
        spatial_scale=scale,
        coordinate_transformation_mode=g.maybe("output_half_pixel"),
    )

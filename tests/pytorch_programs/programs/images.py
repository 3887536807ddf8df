"""Convolutions, pooling, resampling and normalisation."""

import torch
from torch import nn
from torch.nn import functional

from tests.pytorch_programs.program import program


@program("float:n,3,h,w", nn.Conv2d(3, 8, 3, 2, 1), nn.BatchNorm2d(8))
def conv_batch_norm_relu(x, conv, norm):
    return norm(conv(x)).relu()


@program("float:n,16,h,w", nn.Conv2d(16, 16, 3, padding=1), nn.Conv2d(16, 16, 3, padding=1))
def residual_block(x, first, second):
    return (x + second(first(x).relu())).relu()


@program("float:n,4,h,w", nn.Conv2d(4, 8, 5, padding=2, groups=4), nn.Conv2d(8, 3, 1))
def depthwise_separable(x, depthwise, pointwise):
    return pointwise(functional.hardswish(depthwise(x)))


@program("float:n,2,h,w", nn.Conv2d(2, 3, (2, 4), padding="same"))
def conv_with_same_padding(x, conv):
    return conv(x)


@program("float:n,2,h,w", nn.Conv2d(2, 3, 3, padding=1, padding_mode="reflect"))
def conv_with_reflection(x, conv):
    return conv(x)


@program("float:n,3,t", nn.Conv1d(3, 4, 3, dilation=2))
def causal_dilated_conv(x, conv):
    return conv(functional.pad(x, (4, 0)))


@program("float:n,2,k,h,w", nn.Conv3d(2, 2, 3, (1, 2, 2), 1))
def conv_of_a_volume(x, conv):
    return conv(x)


@program("float:n,4,h,w", nn.ConvTranspose2d(4, 2, 3, 2, 1, output_padding=1))
def transposed_conv(x, conv):
    return conv(x)


@program("float:n,4,t", nn.ConvTranspose1d(4, 2, 8, 4, 2, groups=2))
def transposed_conv_of_audio(x, conv):
    return conv(x).tanh()


@program("bool:n,16,h,w")
def dilate_a_mask(mask):
    return functional.conv2d(mask.float(), torch.ones(16, 16, 3, 3), padding=1).int()


@program("float:n,2,h,w")
def max_pool_rounding_up(x):
    return functional.max_pool2d(x, 3, 2, ceil_mode=True)


@program("float:n,2,h,w")
def average_pool_rounding_up(x):
    return functional.avg_pool2d(x, 3, 2, 1, ceil_mode=True)


@program("float:n,2,h,w")
def average_pool_without_padding(x):
    return functional.avg_pool2d(x, 3, 1, 1, count_include_pad=False)


@program("float:n,2,h,w")
def max_pool_indices(x):
    return functional.max_pool2d(x, 2, return_indices=True)


@program("float:n,2,h,w")
def pool_and_unpool(x):
    pooled, indices = functional.max_pool2d(x, 2, return_indices=True)
    return functional.max_unpool2d(pooled, indices, 2, output_size=x.shape[2:])


@program("float:n,1,h,w")
def peaks_of_a_heat_map(x):
    return (x * (functional.max_pool2d(x, 3, 1, 1) == x)).flatten(1).topk(2).indices


@program("float:n,4,h,w", nn.Linear(4, 4))
def squeeze_and_excite(x, fc):
    return x * fc(x.mean((2, 3))).sigmoid()[:, :, None, None]


@program("float:n,3,t")
def global_max_pool(x):
    return functional.adaptive_max_pool1d(x, 1).flatten(1)


@program("float:n,2,h,w")
def upsample_nearest(x):
    return functional.interpolate(x, scale_factor=2)


@program("float:n,2,h,w")
def shrink_nearest(x):
    return functional.interpolate(x, scale_factor=0.75)


@program("float:n,2,h,w")
def nearest_to_a_size(x):
    return functional.interpolate(x, (7, 13))


@program("float:n,2,h,w")
def upsample_bilinear(x):
    return functional.interpolate(x, scale_factor=1.5, mode="bilinear")


@program("float:n,2,h,w")
def halve_with_aligned_corners(x):
    return functional.interpolate(x, scale_factor=0.5, mode="bilinear", align_corners=True)


@program("float:n,1,h,w")
def bicubic_to_a_size(x):
    return functional.interpolate(x, (9, 14), mode="bicubic")


@program("float:n,2,t")
def stretch_a_signal(x):
    return functional.interpolate(x, scale_factor=2.5, mode="linear", align_corners=True)


@program("float:n,2,h,w", nn.Conv2d(4, 1, 1))
def u_net_skip(x, conv):
    low = functional.interpolate(functional.max_pool2d(x, 2), x.shape[2:], mode="bilinear")
    return conv(torch.cat([low, x], 1))


@program("float:n,3,h,w", nn.Conv2d(3, 12, 3, padding=1))
def pixel_shuffle(x, conv):
    return functional.pixel_shuffle(conv(x), 2)


@program("float:n,2,4,6")
def pixel_unshuffle(x):
    return functional.pixel_unshuffle(x, 2)


@program("float:n,3,h,w", nn.Conv2d(3, 8, 4, 4), nn.LayerNorm(8))
def patch_embedding(x, conv, norm):
    return norm(conv(x).flatten(2).transpose(1, 2))


@program("float:n,2,h,w")
def unfold_patches(x):
    return functional.unfold(x, 3, padding=1, stride=2)


@program("float:n,8,9")
def fold_patches(x):
    return functional.fold(x, (4, 4), 2)


@program("float:n,2,h,w float:n,t,m,2")
def warp_with_zeros(x, grid):
    return functional.grid_sample(x, grid, align_corners=False)


@program("float:n,2,h,w float:n,t,m,2")
def warp_with_reflection(x, grid):
    return functional.grid_sample(x, grid, padding_mode="reflection", align_corners=True)


@program("float:n,2,h,w float:n,t,m,2")
def warp_bicubic_at_the_border(x, grid):
    return functional.grid_sample(x, grid, "bicubic", "border", align_corners=False)


@program("float:n,2,h,w float:n,2,3")
def spatial_transformer(x, theta):
    return functional.grid_sample(
        x, functional.affine_grid(theta, x.size(), False), align_corners=False
    )


@program("float:n,6,h,w", nn.GroupNorm(3, 6))
def group_norm(x, norm):
    return functional.silu(norm(x))


@program("float:n,3,h,w", nn.InstanceNorm2d(3, affine=True))
def instance_norm(x, norm):
    return norm(x)


@program("float:n,6,h,w")
def local_response_norm(x):
    return functional.local_response_norm(x, 3)


@program("256:n,h,w,3")
def image_of_bytes(x):
    scaled = x.to(torch.uint8).permute(0, 3, 1, 2).float() / 255
    return (scaled.flip(1) * 300).clamp(0, 255).round().to(torch.uint8)

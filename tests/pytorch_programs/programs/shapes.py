"""Programs that change shapes and ranks."""

import torch
from torch import nn
from torch.nn import functional

from tests.pytorch_programs.program import program


@program("float:n,4", nn.Linear(4, 1))
def squeeze_a_batch(x, fc):
    return fc(x).squeeze()


@program("float:n,1")
def squeeze_then_view(x):
    return x.squeeze().view(-1, 1) * 2


@program("float:n,3,h,w", nn.Linear(3, 2))
def squeeze_pooled_features(x, fc):
    return fc(functional.adaptive_avg_pool2d(x, 1).squeeze()).softmax(-1)


@program("float:n,t,1,4")
def squeeze_two_dynamic_axes(x):
    return x.squeeze().sum(-1)


@program("float:n,t")
def squeeze_a_dynamic_axis(x):
    return x.squeeze(1).exp()


@program("float:k")
def squeeze_the_matches(x):
    return x[(x > 0.5).nonzero().squeeze()].reshape(-1)


@program("float:n,3,h,w", nn.Conv2d(3, 1, 3, padding=1))
def squeeze_a_depth_map(x, conv):
    return conv(x).relu().squeeze()


@program("float:n,3 float:m,3")
def unsqueeze_and_broadcast(a, b):
    return (a.unsqueeze(1) - b.unsqueeze(0)).pow(2).sum(-1)


@program("float:n,2,h,w")
def view_by_size(x):
    return x.view(x.size(0), -1).mean(1)


@program("float:n,t,m,2")
def flatten_the_middle(x):
    return x.flatten(1, 2).cumsum(1)


@program("float:n,t,12")
def unflatten_heads(x):
    return x.unflatten(-1, (3, 4)).transpose(1, 2).contiguous()


@program("float:n,t,4 float:n,t,2,2")
def reshape_as_another(a, b):
    return a.reshape_as(b) + b


@program("float:n,3,h,w")
def permute_and_merge(x):
    return x.permute(0, 2, 3, 1).reshape(-1, 3)


@program("float:n,t,4", nn.Embedding(1, 4))
def expand_a_class_token(x, table):
    return torch.cat([table.weight.expand(x.shape[0], -1, -1), x], 1)


@program("float:n,t,3 bool:n,t")
def expand_as_mask(x, mask):
    return x * mask.unsqueeze(-1).expand_as(x)


@program("float:n,3 float:t")
def repeat_by_length(x, y):
    return x.unsqueeze(1).repeat(1, y.shape[0], 1) * y[:, None]


@program("float:n,2,t,4")
def repeat_interleave_heads(x):
    return x.repeat_interleave(3, dim=1)


@program("float:n,t")
def tile_twice(x):
    return torch.tile(x, (2, 3))


@program("float:n,3")
def stack_and_unbind(x):
    a, b, c = x.unbind(1)
    return torch.stack([c, a * b], -1)


@program("float:n,t,8")
def chunk_a_gate(x):
    a, b = x.chunk(2, -1)
    return a * b.sigmoid()


@program("float:n,7")
def split_by_sizes(x):
    return x.split([1, 2, 4], 1)


@program("float:n,t,2 float:n,m,2")
def concatenate_lengths(a, b):
    return torch.cat([a, b, a], 1)


@program("float:n,h,w")
def roll_both_ways(x):
    return torch.roll(x, (2, -3), (1, 2))


@program("float:n,t,3")
def flip_time(x):
    return x.flip(1, 2)


@program("float:n,k")
def pad_to_a_multiple(x):
    return functional.pad(x, (0, -x.shape[1] % 4)).view(x.shape[0], -1, 4)


@program("float:n,2,h,w")
def pad_by_reflection(x):
    return functional.pad(x, (2, 1, 0, 3), mode="reflect")


@program("float:n,2,k")
def pad_by_replication(x):
    return functional.pad(x, (3, 2), mode="replicate")


@program("float:n,2,h,w")
def pad_circularly(x):
    return functional.pad(x, (1, 2, 2, 1), mode="circular")


@program("float:n,h,w")
def crop_by_negative_padding(x):
    return functional.pad(x, (-1, 2, 1, -3), value=1.5)


@program("float:n,h,w,2")
def window_partition(x):
    x = functional.pad(x, (0, 0, 0, (4 - x.shape[2] % 4) % 4, 0, (4 - x.shape[1] % 4) % 4))
    n, h, w, c = x.shape
    return x.view(n, h // 4, 4, w // 4, 4, c).transpose(2, 3).reshape(-1, 16, c)


@program("float:n,6,h,w")
def shuffle_channels(x):
    n, c, h, w = x.shape
    return x.view(n, 2, c // 2, h, w).transpose(1, 2).reshape(n, -1, h, w)


@program("float:n,h")
def frames_of_a_signal(x):
    return x.unfold(1, 4, 2).mean(-1)


@program("float:h,w")
def grid_of_coordinates(x):
    ys, xs = torch.meshgrid(torch.arange(x.shape[0]), torch.arange(x.shape[1]), indexing="ij")
    return x + ys - xs


@program("float:n,t")
def new_tensors_of_a_size(x):
    return x.new_zeros(x.shape[0], 2), torch.full_like(x, 3) + x


@program("float:k,k")
def identity_of_a_size(x):
    return x + torch.eye(x.shape[0])


@program("float:n,k,k")
def diagonal_and_trace(x):
    return x.diagonal(dim1=1, dim2=2).sum(-1)


@program("float:n,t,3")
def move_an_axis(x):
    return x.movedim(-1, 0).narrow(0, 1, 2)

"""Programs that pick, place and sort elements."""

import torch
from torch import nn
from torch.nn import functional

from tests.pytorch_programs.program import program


@program("float:n,t,6")
def last_position(x):
    return x[:, -1], x[:, -1, -1]


@program("float:n,t,6")
def last_position_kept(x):
    return x[:, -1:, :]


@program("float:n,k,3")
def shift_labels(x):
    return x[:, 1:] - x[:, :-1]


@program("float:n,2,h,w")
def every_other_pixel(x):
    return x[..., ::2, 1::2]


@program("float:t,2")
def first_three_at_most(x):
    return x[:3]


@program("float:n,h,w")
def centre_crop(x):
    top, left = (x.shape[1] - 4) // 2, (x.shape[2] - 4) // 2
    return x[:, top : top + 4, left : left + 4]


@program("float:n,t,4", nn.Embedding(16, 4))
def slice_a_table_by_length(x, table):
    return x + table.weight[: x.size(1)]


@program("float:k,3")
def rows_by_a_mask(x):
    return x[x[:, 0] > 0]


@program("float:n,t")
def masked_select(x):
    return x.masked_select(x < 0.3)


@program("float:n,t")
def positions_where(x):
    return torch.where(x > 0)


@program("bool:n,t")
def nonzero_positions(mask):
    return mask.nonzero()


@program("float:n,5 5:n")
def pick_each_rows_column(x, i):
    return x[torch.arange(x.shape[0]), i]


@program("float:4,t,5 4:m 5:m")
def pick_by_two_lists(x, i, j):
    return x[i, :, j]


@program("float:n,k,2 4:n,t,2")
def gather_along_time(x, i):
    return x.gather(1, i)


@program("float:n,6 6:m")
def index_select_columns(x, i):
    return x.index_select(1, i)


@program("float:n,t,4")
def take_along_the_argmax(x):
    return x.gather(-1, x.argmax(-1, keepdim=True))


@program("float:n,k")
def assign_to_a_slice(x):
    y = x.clone()
    y[:, 1:3] = 0
    return y


@program("float:n,t")
def assign_by_a_mask(x):
    y = x.clone()
    y[y < 0] = -1
    return y


@program("float:m,4")
def assign_box_columns(x):
    y = x.clone()
    y[:, :2] = x[:, :2] - x[:, 2:] / 2
    y[:, 2:] = x[:, :2] + x[:, 2:] / 2
    return y


@program("float:n,t bool:n,t")
def masked_fill(x, mask):
    return x.masked_fill(mask, -1e9)


@program("5:n,1")
def scatter_ones(i):
    return torch.zeros(i.shape[0], 5).scatter(1, i, 1.0)


@program("float:m,3 4:m")
def scatter_add_messages(x, i):
    return torch.zeros(4, 3).scatter_add(0, i[:, None].expand(-1, 3), x)


@program("float:m 3:m")
def scatter_the_maximum(x, i):
    return torch.zeros(3).scatter_reduce(0, i, x, "amax")


@program("float:m 4:m")
def accumulate_by_index(x, i):
    return torch.zeros(4).index_put((i,), x, accumulate=True)


@program("6:n,t")
def one_hot(i):
    return functional.one_hot(i, 6).float()


@program("float:n,k")
def top_three(x):
    return tuple(x.topk(3))


@program("float:n,k")
def smallest_half(x):
    return x.topk(x.shape[1] // 2, largest=False).values


@program("float:n,t")
def sort_descending(x):
    return tuple(x.sort(descending=True))


@program("float:n,t")
def ranks_by_argsort(x):
    return x.argsort().argsort()


@program("5:k")
def unique_values(i):
    return torch.unique(i)


@program("float:n,k")
def nucleus_filter(x):
    ordered = x.sort(descending=True).values
    return ordered.masked_fill(ordered.softmax(-1).cumsum(-1) > 0.9, float("-inf"))


@program("float:n,t,m")
def lower_triangle(x):
    return x.tril(), x.triu(1)


@program("float:k,6")
def filter_detections(x):
    scores, labels = x[:, 4:].max(1)
    keep = scores > 0.8
    return x[keep, :4], labels[keep]


@program("10:n,t", nn.Embedding(10, 4, padding_idx=0))
def embedding_with_padding(i, table):
    return table(i)


@program("10:n,t", nn.EmbeddingBag(10, 4))
def embedding_bag_mean(i, bag):
    return bag(i)


@program("10:k", nn.EmbeddingBag(10, 4, mode="sum"))
def embedding_bag_sum_by_offsets(i, bag):
    return bag(i, torch.tensor([0, 1, 3]))


@program("10:n,t", nn.EmbeddingBag(10, 4, mode="max"))
def embedding_bag_max(i, bag):
    return bag(i)


@program("5:n float:n,t")
def mask_from_lengths(lengths, x):
    return x * (torch.arange(x.shape[1])[None] < lengths[:, None])

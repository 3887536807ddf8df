"""Elementwise work, reductions, products and losses."""

import torch
from torch import nn
from torch.nn import functional

from tests.pytorch_programs.program import program


@program("float:n,5", nn.Linear(5, 9), nn.Linear(9, 3))
def perceptron(x, first, second):
    return second(functional.dropout(first(x).relu(), training=False)).log_softmax(-1)


@program("float:n,t")
def smooth_activations(x):
    return (
        functional.gelu(x),
        functional.gelu(x, approximate="tanh"),
        functional.mish(x),
        functional.softplus(x * 20),
        functional.logsigmoid(x),
    )


@program("float:n,t")
def piecewise_activations(x):
    return (
        functional.relu6(x * 5),
        functional.hardsigmoid(x),
        functional.hardtanh(x),
        functional.leaky_relu(x),
        functional.softshrink(x),
    )


@program("float:n,3,t", nn.PReLU(3))
def exponential_activations(x, prelu):
    return functional.elu(x), functional.selu(x), functional.celu(x, 2), prelu(x)


@program("float:n,t")
def rounding(x):
    return (x * 4).round(), x.floor(), x.ceil(), x.sign(), x.long()


@program("float:n,t 9:n,t")
def remainders(x, i):
    return x % 0.7, torch.fmod(x, -0.7), (i - 4) % 3, (i - 4) % -3


@program("20:n,t")
def integer_division(i):
    return (i - 10) // 3, torch.div(i - 10, 3, rounding_mode="trunc"), i / 4


@program("float:n,t")
def powers_and_logarithms(x):
    return x**3, 2**x, x.abs().sqrt(), x.abs().log1p(), x.abs().log10(), x.log()


@program("float:n,t float:n,t")
def angles(y, x):
    return torch.atan2(y, x), x.tanh().acos(), x.erf()


@program("float:n,t")
def replace_non_finite(x):
    return torch.nan_to_num(x.log() / x.round(), 0.0, 9.0, -9.0), x.sqrt().isnan()


@program("bool:n,t bool:n,t")
def logic(a, b):
    return a & ~b, a | b, a ^ b, a.any(1), b.all(0)


@program("float:n,t float:t")
def choose_and_clamp(x, limit):
    return torch.where(x > limit, x, 0.1 * limit), torch.minimum(x, limit).clamp(min=-1)


@program("float:n,t 5:t bool:n,1")
def mixed_types(x, i, flag):
    return x * i + flag, (x.double() * 3).float(), flag.sum() + i


@program("float:n,t")
def bytes_out_of_range(x):
    return (x * 200).to(torch.uint8), (x * 200).to(torch.int8), (x * 40000).to(torch.int16)


@program("float:n,k")
def mean_and_deviation(x):
    return (x - x.mean(1, keepdim=True)) / x.std(1, keepdim=True), x.var(1, unbiased=False)


@program("float:n,t")
def extremes(x):
    return x.max(), x.min(1).values, x.amax((0, 1)), x.argmin(0)


@program("float:n,k")
def scale_to_unit_range(x):
    return (x - x.min()) / (x.max() - x.min())


@program("float:n,t")
def products_and_running_sums(x):
    return x.prod(1), x.cumsum(0), x.logsumexp(1)


@program("float:n,t,3")
def norms(x):
    return x.norm(dim=-1), x.norm(p=1, dim=1), torch.linalg.norm(x)


@program("float:n,t")
def count_and_average(x):
    return (x > 0).sum(1), (x > 0).float().mean(), x.sum() / x.numel()


@program("float:n,6 float:n,6")
def cosine_similarity(a, b):
    return functional.cosine_similarity(a, b), functional.pairwise_distance(a, b)


@program("float:n,3 float:m,3")
def pairwise_distances(a, b):
    return torch.cdist(a, b)


@program("float:n,t,3", nn.Embedding(9, 3))
def nearest_code(x, codes):
    return codes((x.unsqueeze(-2) - codes.weight).square().sum(-1).argmin(-1))


@program("float:n,t,4 float:n,4,m")
def batched_products(a, b):
    return torch.bmm(a, b), torch.baddbmm(a @ b, a, b, beta=0.5, alpha=2)


@program("float:n,t float:t")
def products_of_vectors(a, v):
    return a @ v, v @ v, torch.outer(v, v)


@program("float:n,t,2,3 float:n,m,2,3")
def einsum_attention(q, k):
    return torch.einsum("bihd,bjhd->bhij", q, k)


@program("float:n,3,h,w")
def gram_matrix(x):
    flat = x.flatten(2)
    return flat @ flat.transpose(1, 2) / (x.shape[2] * x.shape[3])


@program("float:n,4 float:m,4")
def overlap_of_boxes(a, b):
    low, high = torch.max(a[:, None, :2], b[:, :2]), torch.min(a[:, None, 2:], b[:, 2:])
    return (high - low).clamp(min=0).prod(2)


@program("float:n,5 5:n")
def cross_entropy(x, labels):
    return functional.cross_entropy(x, labels), functional.cross_entropy(
        x, labels, reduction="none", ignore_index=2
    )


@program("float:n,t float:n,t")
def regression_losses(a, b):
    return (
        functional.mse_loss(a, b),
        functional.l1_loss(a, b),
        functional.binary_cross_entropy_with_logits(a, b.sigmoid()),
    )


@program("float:n,k")
def evenly_spaced(x):
    return x * torch.linspace(0, 1, x.shape[1])


@program("float:n,3 float:n,3")
def cross_product(a, b):
    return torch.cross(a, b, dim=1)


@program("float:n,3,3")
def determinant(x):
    return torch.linalg.det(x)

"""Recurrent layers and attention."""

import torch
from torch import nn
from torch.nn import functional

from tests.pytorch_programs.program import program


@program("float:n,t,3", nn.LSTM(3, 4, batch_first=True))
def lstm_of_a_batch(x, lstm):
    return lstm(x)


@program("float:t,n,3", nn.LSTM(3, 4, 2, bidirectional=True))
def lstm_in_both_directions(x, lstm):
    return lstm(x)[0]


@program("float:t,n,3 float:1,n,4 float:1,n,4", nn.LSTM(3, 4))
def lstm_with_state(x, h, c, lstm):
    return lstm(x, (h, c))


@program("10:n,t", nn.Embedding(10, 3), nn.LSTM(3, 4, batch_first=True), nn.Linear(4, 2))
def lstm_classifier(i, table, lstm, fc):
    return fc(lstm(table(i))[0][:, -1])


@program("float:n,t,3", nn.GRU(3, 5, 2, batch_first=True))
def gru_last_state(x, gru):
    return gru(x)[1][-1]


@program("float:t,n,3", nn.RNN(3, 4, nonlinearity="relu"))
def plain_rnn(x, rnn):
    return rnn(x)


@program("float:n,3 float:n,4 float:n,4", nn.LSTMCell(3, 4))
def lstm_cell(x, h, c, cell):
    return cell(x, (h, c))


@program("float:n,3 float:n,4", nn.GRUCell(3, 4))
def gru_cell(x, h, cell):
    return cell(x, h)


@program("float:n,t,8", nn.MultiheadAttention(8, 2, batch_first=True))
def self_attention(x, attention):
    return attention(x, x, x)


@program("float:t,n,8 float:m,n,8", nn.MultiheadAttention(8, 2))
def cross_attention(x, memory, attention):
    return attention(x, memory, memory, need_weights=False)[0]


@program("float:t,n,8", nn.TransformerEncoderLayer(8, 2, 16, activation="gelu"))
def encoder_layer(x, layer):
    return layer(x)


@program("float:n,2,t,4")
def causal_attention(x):
    return functional.scaled_dot_product_attention(x, x.cos(), x * 2, is_causal=True)


@program("float:n,2,t,4 float:n,2,m,4 bool:n,1,t,m")
def attention_with_a_mask(q, k, mask):
    return functional.scaled_dot_product_attention(q, k, k, mask)


@program("float:n,4,t,4 float:n,2,m,4")
def grouped_attention(q, k):
    return functional.scaled_dot_product_attention(q, k, k, enable_gqa=True)


@program("float:n,t,4")
def attention_by_hand(x):
    mask = torch.ones(x.shape[1], x.shape[1], dtype=torch.bool).tril()
    return (x @ x.transpose(1, 2) / 2).masked_fill(~mask, float("-inf")).softmax(-1) @ x


@program("float:n,2,t,4 float:n,2,m,4")
def attention_with_a_cache(x, past):
    keys = torch.cat([past, x], 2)
    return functional.scaled_dot_product_attention(x, keys, keys), keys


@program("float:n,t,2 float:n,m,2")
def sliding_cache(x, past):
    return torch.cat([past, x], 1)[:, -4:]


@program("float:n,t,8")
def rotary_embedding(x):
    angles = torch.outer(torch.arange(x.shape[1]).float(), 100 ** -(torch.arange(4) / 4))
    a, b = x.chunk(2, -1)
    return torch.cat([a * angles.cos() - b * angles.sin(), b * angles.cos() + a * angles.sin()], -1)


@program("float:n,t,4")
def sinusoidal_positions(x):
    table = torch.zeros(x.shape[1], 4)
    angles = torch.arange(x.shape[1])[:, None] * torch.tensor([1.0, 0.1])
    table[:, 0::2], table[:, 1::2] = angles.sin(), angles.cos()
    return x + table


@program("float:n,t,t", nn.Embedding(7, 1))
def relative_position_bias(x, table):
    at = torch.arange(x.shape[1])
    return x + table((at[None] - at[:, None]).clamp(-3, 3) + 3)[..., 0]


@program("float:n,t,4 2:n,t")
def mean_of_unmasked_tokens(x, mask):
    weights = mask.unsqueeze(-1).float()
    return functional.normalize((x * weights).sum(1) / weights.sum(1).clamp(min=1e-9), dim=1)


@program("2:n,t")
def positions_from_a_mask(mask):
    return (mask.cumsum(-1) - 1).masked_fill(mask == 0, 1)


@program("float:n,t,4", nn.Linear(4, 12), nn.Linear(6, 4))
def gated_feed_forward(x, up, down):
    return down(functional.glu(up(x)))


@program("float:n,t,8")
def root_mean_square_norm(x):
    return x * torch.rsqrt(x.pow(2).mean(-1, keepdim=True) + 1e-6)


@program("float:n,4", nn.Linear(4, 4), nn.Linear(4, 12))
def two_experts_of_four(x, gate, experts):
    weights, chosen = gate(x).softmax(-1).topk(2)
    outputs = experts(x).view(-1, 4, 3).gather(1, chosen[..., None].expand(-1, -1, 3))
    return (weights[..., None] * outputs).sum(1)


@program("float:k,4")
def collapse_repeats(x):
    best = x.argmax(-1)
    return best[1:][best[1:] != best[:-1]]

"""The two networks, in torch. Only training needs them: they ship as ONNX graphs."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from scant.models.cast.evidence import Inputs

_VECTOR, _STATE, _ROUNDS = 20, 64, 2
_DROPOUT = 0.1


def _layers(inputs: int, hidden: int, outputs: int) -> nn.Module:
    return nn.Sequential(nn.Linear(inputs, hidden), nn.ReLU(), nn.Linear(hidden, outputs))


def _largest(states: Tensor, groups: Tensor, zeros: Tensor) -> Tensor:
    return zeros.scatter_reduce(0, groups[:, None].expand_as(states), states, "amax")


class AliasNetwork(nn.Module):
    """For a pair of names, the log-odds that they are one character's."""

    def __init__(self, features: int) -> None:
        super().__init__()
        self.linear, self.layers = nn.Linear(features, 1), _layers(features, 64, 1)

    def forward(self, pairs: Tensor) -> Any:
        return (self.linear(pairs) + self.layers(functional.dropout(pairs, 0.05, self.training)))[:, 0]


class PresenceNetwork(nn.Module):
    """For a person in a scene, the log-odds that they are present.

    It pools the words around their mentions. Then each row twice hears from the same person in the scenes
    before and after, and from the others in its scene.
    """

    def __init__(self, words: int, sample: Inputs) -> None:
        super().__init__()
        self.vectors = nn.Embedding(words, _VECTOR)
        nn.init.normal_(self.vectors.weight, std=0.05)
        self.reader = nn.Linear(sample.windows.shape[1] * _VECTOR + sample.mentions.shape[1], _STATE)
        self.first = _layers(sample.rows.shape[1] + 2 * _STATE, 2 * _STATE, _STATE)
        self.rounds = nn.ModuleList(_layers(4 * _STATE, _STATE, _STATE) for _ in range(_ROUNDS))
        self.last = nn.Linear(_STATE, 1)

    def forward(
        self,
        rows: Tensor,
        scenes: Tensor,
        neighbours: Tensor,
        windows: Tensor,
        mentions: Tensor,
        owners: Tensor,
    ) -> Any:
        if self.training:  # hide some words, so that no one word is learnt by heart
            windows = windows * (torch.rand(windows.shape) > 0.15)
        vectors = self.vectors.weight.index_select(0, windows.flatten()).reshape(
            -1, windows.shape[1] * _VECTOR
        )
        read = self.reader(torch.cat([vectors, mentions], 1)).relu()
        zeros = rows.new_zeros(rows.shape[0], _STATE)
        total = zeros.scatter_add(0, owners[:, None].expand_as(read), read)
        own = torch.cat([rows, _largest(read, owners, zeros), (1 + total).log()], 1)
        states = self.first(functional.dropout(own, _DROPOUT, self.training))
        for layers in self.rounds:
            heard = states.relu()
            beside = functional.pad(heard, (0, 0, 1, 0)).index_select(0, neighbours.flatten())
            company = _largest(heard, scenes, zeros).index_select(0, scenes)
            states = states + layers(torch.cat([heard, beside.reshape(-1, 2 * _STATE), company], 1))
        return self.last(states.relu())[:, 0]


class Committee(nn.Module):
    """The mean of several networks' log-odds, as a probability."""

    def __init__(self, members: list[nn.Module]) -> None:
        super().__init__()
        self.members = nn.ModuleList(members)

    def forward(self, *inputs: Tensor) -> Tensor:
        return torch.stack([member(*inputs) for member in self.members]).mean(0).sigmoid()

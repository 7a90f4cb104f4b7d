"""A pretrained encoder as an ONNX graph in 8 bits, which a processor runs about twice as fast."""

import logging
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import torch
from onnxruntime.quantization import quantize_dynamic
from torch import Tensor, nn

from scant.models.convolutions import exported


class _RowScaled(nn.Module):
    """A few pieces have huge activations. Unscaled, they would leave no bits for the other pieces."""

    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        self.linear = linear

    def forward(self, rows: Tensor) -> Tensor:
        scales = rows.amax(-1, keepdim=True).clamp(min=1)
        return (rows / scales) @ self.linear.weight.T * scales + self.linear.bias


class _LastStates(nn.Module):
    def __init__(self, encoder: Any) -> None:
        super().__init__()
        self.encoder = encoder
        encoder.set_attn_implementation("eager")
        for name, module in list(encoder.named_modules()):
            if isinstance(module, nn.Linear) and module.in_features > module.out_features:
                encoder.set_submodule(name, _RowScaled(module))

    def forward(self, pieces: Tensor) -> Any:
        return self.encoder(pieces[None]).last_hidden_state[0]


def quantised_graph(encoder: Any) -> bytes:
    """It takes one window's `pieces` and gives their states. The encoder is changed on the way."""
    graph = exported(_LastStates(encoder).eval(), {"pieces": torch.zeros(8, dtype=torch.long)}, fold=True)
    logging.disable(logging.WARNING)  # its advice, which it gives through the root logger
    try:
        with TemporaryDirectory() as scratch:
            # Weights of 7 bits, as sums of 8-bit ones overflow on processors without VNNI.
            quantize_dynamic(graph, path := Path(scratch, "graph.onnx"), ["MatMul"], True, reduce_range=True)
            return path.read_bytes()
    finally:
        logging.disable(logging.NOTSET)

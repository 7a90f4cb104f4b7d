"""The small network that is shipped: word-piece vectors into a bidirectional GRU. It needs torch and onnx."""

from typing import Any

import numpy as np
import torch
from onnx import TensorProto, helper, numpy_helper
from torch import Tensor, nn

from scant.models.tagger.network import OUTPUTS
from scant.models.wordpieces import OUTPUT_NAME

_VECTOR_SIZE = 128
_LAYERS = 2


class Student(nn.Module):
    def __init__(self, pretrained: Tensor, hidden: int) -> None:
        super().__init__()
        # The pretrained vectors stay fixed, so that an unseen word stays close to similar words.
        self.vectors = nn.Sequential(
            nn.Embedding.from_pretrained(pretrained),  # type: ignore[no-untyped-call]
            nn.LayerNorm(pretrained.shape[1]),
            nn.Linear(pretrained.shape[1], 1024),
            nn.GELU(),
            nn.Linear(1024, _VECTOR_SIZE),
            nn.Tanh(),
        )
        self.dropout = nn.Dropout(0.1)
        self.gru = nn.GRU(_VECTOR_SIZE, hidden, _LAYERS, batch_first=True, bidirectional=True, dropout=0.1)
        self.head = nn.Linear(2 * hidden, OUTPUTS)
        self.vocabulary_size = len(pretrained)

    def forward(self, pieces: Tensor) -> Any:
        return self.head(self.gru(self.dropout(self.vectors(pieces)))[0])

    @torch.no_grad()
    def as_onnx(self) -> bytes:
        """Built node by node, so that the vectors become one table of bytes."""
        self.cpu().eval()
        table = self.vectors(torch.arange(self.vocabulary_size))
        constants = {
            "table": (table * 127).round().to(torch.int8).numpy(),
            "scale": np.array(1 / 127, np.float32),
            "joined": np.array([0, 0, -1], np.int64),
            "parts": np.array([1, OUTPUTS - 1], np.int64),
            "head": self.head.weight.T.numpy(),
            "bias": self.head.bias.numpy(),
        }
        node = helper.make_node
        nodes = [
            node("Transpose", ["pieces"], ["steps"]),
            node("Gather", ["table", "steps"], ["bytes"]),
            node("DequantizeLinear", ["bytes", "scale"], ["x0"]),
        ]
        shape: dict[str, Any] = {"direction": "bidirectional", "hidden_size": self.gru.hidden_size}
        for n in range(_LAYERS):
            constants[f"W{n}"] = self._gates(f"weight_ih_l{n}")
            constants[f"R{n}"] = self._gates(f"weight_hh_l{n}")
            constants[f"B{n}"] = np.hstack([self._gates(f"bias_ih_l{n}"), self._gates(f"bias_hh_l{n}")])
            nodes += [
                node("GRU", [f"x{n}", f"W{n}", f"R{n}", f"B{n}"], [f"y{n}"], linear_before_reset=1, **shape),
                node("Transpose", [f"y{n}"], [f"sides{n}"], perm=[0, 2, 1, 3]),
                node("Reshape", [f"sides{n}", "joined"], [f"x{n + 1}"]),
            ]
        nodes += [
            node("MatMul", [f"x{_LAYERS}", "head"], ["product"]),
            node("Add", ["product", "bias"], ["logits"]),
            node("Split", ["logits", "parts"], ["token_logit", "class_logits"], axis=2),
            node("Sigmoid", ["token_logit"], ["token"]),
            node("Softmax", ["class_logits"], ["classes"]),
            node("Concat", ["token", "classes"], ["by_step"], axis=2),
            node("Transpose", ["by_step"], [OUTPUT_NAME], perm=[1, 0, 2]),
        ]
        graph = helper.make_graph(
            nodes,
            "vdl",
            [helper.make_tensor_value_info("pieces", TensorProto.INT64, ["windows", "width"])],
            [helper.make_tensor_value_info(OUTPUT_NAME, TensorProto.FLOAT, ["windows", "width", OUTPUTS])],
            [numpy_helper.from_array(array, name) for name, array in constants.items()],
        )
        model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
        return bytes(model.SerializeToString())

    def _gates(self, name: str) -> Any:
        """Both directions' weights. torch has the reset gate first, and ONNX the update gate."""
        sides = [getattr(self.gru, name + side).chunk(3) for side in ("", "_reverse")]
        return torch.stack([torch.cat([update, reset, new]) for reset, update, new in sides]).numpy()

"""The small encoder of a stream of word pieces, and its way into ONNX and back. It needs torch and onnx."""

import io
import warnings
from contextlib import ExitStack
from copy import deepcopy
from typing import Any

import numpy as np
import onnx
import torch
from numpy.typing import ArrayLike
from onnx import TensorProto, helper, numpy_helper
from torch import Tensor, nn
from torch.nn import functional
from torch.onnx.utils import register_custom_op_symbolic, unregister_custom_op_symbolic

from scant.models.prose import Gap
from scant.models.stream import CUE, CUES, GAP, PIECE
from scant.models.wordpieces import OUTPUT_NAME, session_of

_HALF = ".half"  # ends the name of a weight that is stored in 16 bits
_OPSET = 18


class CueEmbeddings(nn.Module):
    """A vector for each row's cue and gap. They start at zero, so as not to disturb pretrained vectors."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.cues = nn.Parameter(torch.zeros(CUES, 1, size))
        self.gaps = nn.Parameter(torch.zeros(Gap.BREAK + 1, size))

    def forward(self, stream: Tensor) -> Tensor:
        pairs = stream[:, CUE] * len(self.gaps) + stream[:, GAP].clamp(max=int(Gap.BREAK))
        return (5 * (self.cues + self.gaps)).flatten(0, 1).index_select(0, pairs)  # 5: so they learn sooner


class PieceEmbeddings(nn.Module):
    """The pretrained vectors stay fixed, so that an unseen word stays close to similar words."""

    def __init__(self, pretrained: Tensor, size: int, inner: int = 512) -> None:
        super().__init__()
        self.pretrained = nn.Buffer(functional.layer_norm(pretrained, pretrained.shape[1:]), persistent=False)
        self.projection = nn.Sequential(
            nn.Linear(pretrained.shape[1], inner), nn.GELU(), nn.Linear(inner, size), nn.Tanh()
        )

    def forward(self, pieces: Tensor) -> Tensor:
        distinct, places = torch.unique(pieces, return_inverse=True)
        vectors: Tensor = self.projection(self.pretrained[padded(distinct, 128)])
        return vectors.float().index_select(0, places)

    def quantised(self) -> "QuantisedEmbeddings":
        return QuantisedEmbeddings((self.projection(self.pretrained) * 127).round().to(torch.int8))


class QuantisedEmbeddings(nn.Module):
    """`PieceEmbeddings` computed once for every piece, in 8 bits."""

    def __init__(self, rows: Tensor) -> None:
        super().__init__()
        self.rows = nn.Buffer(rows)

    def forward(self, pieces: Tensor) -> Tensor:
        return self.rows[pieces].float() / 127


class WordProjection(nn.Module):
    """Takes a frozen encoder's vectors to the network's size. A few of their dimensions dwarf the rest."""

    def __init__(self, width: int, size: int) -> None:
        super().__init__()
        self.mean, self.spread = nn.Buffer(torch.zeros(width)), nn.Buffer(torch.ones(width))
        self.linear = nn.Linear(width, size)

    def standardise(self, sample: ArrayLike) -> None:
        spread, mean = torch.std_mean(torch.tensor(sample).float(), 0, correction=0)
        self.mean.copy_(mean)
        self.spread.copy_(spread + 1e-2)

    def forward(self, vectors: Tensor) -> Any:
        return self.linear((vectors - self.mean.to(vectors)) / self.spread.to(vectors))


class ConvolutionalEncoder(nn.Module):
    """A state for each row of a stream: convolutions of width 3, whose dilation doubles with each layer."""

    def __init__(self, vectors: nn.Module, size: int, layers: int) -> None:
        super().__init__()
        self.size = size
        self.vectors = vectors
        self.cue_embeddings = CueEmbeddings(size)
        self.layers = nn.ModuleList(nn.Linear(3 * size, size) for _ in range(layers))

    def forward(self, stream: Tensor, vectors: Tensor | None = None) -> Any:
        """Given `vectors`, one for each row, it reads them in place of the pieces."""
        states = self.vectors(stream[:, PIECE] if vectors is None else vectors) + self.cue_embeddings(stream)
        if torch.is_autocast_enabled(stream.device.type):
            states = states.bfloat16()
        for depth, layer in enumerate(self.layers):
            dilation = 2**depth
            wider = functional.pad(states, (0, 0, dilation, dilation))
            states = (
                states + layer(torch.cat([wider[: -2 * dilation], states, wider[2 * dilation :]], 1)).relu()
            )
        return states


def padded(rows: Tensor, multiple: int) -> Tensor:
    """With rows of zeros at the end. In 16 bits, torch compiles a product anew for each new shape."""
    return torch.cat([rows, rows.new_zeros(-len(rows) % multiple, *rows.shape[1:])])


@torch.no_grad()
def as_onnx(network: nn.Module, **sample: Tensor) -> bytes:
    """The graph of `network(*sample.values())`. Its inputs and its output may have any number of rows."""
    frozen = deepcopy(network).cpu().eval()
    for module in list(frozen.modules()):
        if isinstance(module, ConvolutionalEncoder) and isinstance(module.vectors, PieceEmbeddings):
            module.vectors = module.vectors.quantised()
    # Without folding, the weights keep their names, for `weights_in`.
    model = exported(frozen, sample, fold=False)
    # The exporter gets some operations wrong in silence, such as an `index_put` that accumulates.
    (found,) = session_of(model.SerializeToString()).run(None, {key: sample[key].numpy() for key in sample})
    torch.testing.assert_close(torch.from_numpy(found), frozen(*sample.values()), atol=1e-3, rtol=1e-3)
    return _in_half_the_bytes(model)


def exported(network: nn.Module, sample: dict[str, Tensor], fold: bool) -> onnx.ModelProto:
    stream: Any = io.BytesIO()
    with warnings.catch_warnings(), ExitStack() as undo:
        warnings.simplefilter("ignore")  # about batches of other sizes, which it never gets
        register_custom_op_symbolic("aten::index_add", _add_rows, _OPSET)
        undo.callback(unregister_custom_op_symbolic, "aten::index_add", _OPSET)
        torch.onnx.export(
            network,
            tuple(sample.values()),
            stream,
            input_names=list(sample),
            output_names=[OUTPUT_NAME],
            dynamic_axes={name: {0: f"{name} rows"} for name in (*sample, OUTPUT_NAME)},
            do_constant_folding=fold,
            opset_version=_OPSET,
            dynamo=False,
        )
    return onnx.load_from_string(stream.getvalue())


def _add_rows(graph: Any, sums: Any, _dimension: Any, places: Any, rows: Any, _factor: Any) -> Any:
    """`index_add` along the rows. The exporter's own goes number by number, which is 25 times slower."""
    column = graph.op("Unsqueeze", places, graph.op("Constant", value_t=torch.tensor([1])))
    return graph.op("ScatterND", sums, column, rows, reduction_s="add")


def _in_half_the_bytes(model: onnx.ModelProto) -> bytes:
    """Store the weights in 16 bits. ONNX Runtime widens them again, once, as it loads the graph."""
    for weight in model.graph.initializer:
        if weight.data_type == TensorProto.FLOAT:
            name = weight.name
            weight.CopyFrom(
                numpy_helper.from_array(numpy_helper.to_array(weight).astype(np.float16), name + _HALF)
            )
            model.graph.node.insert(0, helper.make_node("Cast", [weight.name], [name], to=TensorProto.FLOAT))
    for node in model.graph.node:
        node.doc_string = ""  # it would name the folders of this machine
    return bytes(model.SerializeToString())


def weights_in(graph: bytes) -> dict[str, Tensor]:
    """The `state_dict` of the network that `as_onnx` made this of."""
    weights = onnx.load_from_string(graph).graph.initializer
    return {one.name.removesuffix(_HALF): torch.tensor(numpy_helper.to_array(one)) for one in weights}

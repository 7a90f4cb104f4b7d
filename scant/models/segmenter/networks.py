"""The segmenter's networks: one reads the pieces, and a GRU then reads the sentences. They need torch."""

import io
import warnings
from copy import deepcopy
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from scant.models.encoders import widest_window
from scant.models.segmenter.prose import Gap
from scant.models.segmenter.stream import CUE, CUES, GAP, OUTPUTS, PIECE

_WINDOW = 384  # pieces that the encoder sees at once


class Marks(nn.Module):
    """Vectors for a piece's cue and gap. They start at zero, so as not to upset a pretrained encoder."""

    def __init__(self, size: int, scale: float = 1) -> None:
        super().__init__()
        self.cues = nn.Parameter(torch.zeros(CUES, size))
        self.gaps = nn.Parameter(torch.zeros(Gap.BREAK + 1, size))
        self.scale = scale

    def forward(self, stream: Tensor) -> Tensor:
        gaps = stream[:, GAP].clamp(max=int(Gap.BREAK))
        cues = functional.embedding(stream[:, CUE], self.cues * self.scale)
        return cues + functional.embedding(gaps, self.gaps * self.scale)


class Encoder(nn.Module):
    """The teacher's reader: a pretrained transformer, over windows of the stream."""

    def __init__(self, pretrained: Any) -> None:
        super().__init__()
        self.pretrained = pretrained
        self.size: int = pretrained.config.hidden_size
        self.marks = Marks(pretrained.get_input_embeddings().embedding_dim)
        self.window = min(_WINDOW, widest_window(pretrained))

    def forward(self, stream: Tensor) -> Any:
        # The stream wraps round, so that the last window is full of text too.
        places = torch.arange(len(stream) + -len(stream) % self.window, device=stream.device) % len(stream)
        vectors = self.pretrained.get_input_embeddings()(stream[places, PIECE]) + self.marks(stream[places])
        states = self.pretrained(inputs_embeds=vectors.unflatten(0, (-1, self.window))).last_hidden_state
        return states.flatten(0, 1)[: len(stream)]


class Vectors(nn.Module):
    """The pretrained vectors stay fixed, so that a word which training never met still lands near its kin."""

    def __init__(self, pretrained: Tensor, size: int) -> None:
        super().__init__()
        self.pretrained = nn.Buffer(functional.layer_norm(pretrained, pretrained.shape[1:]))
        self.shrink = nn.Sequential(
            nn.Linear(pretrained.shape[1], 1024), nn.GELU(), nn.Linear(1024, size), nn.Tanh()
        )

    def forward(self, pieces: Tensor) -> Tensor:
        distinct, places = torch.unique(pieces, return_inverse=True)
        return functional.embedding(places, self.shrink(self.pretrained[distinct]).float())


class Table(nn.Module):
    """`Vectors` worked out once for every piece, as bytes."""

    def __init__(self, vectors: Vectors) -> None:
        super().__init__()
        self.rows = nn.Buffer((vectors.shrink(vectors.pretrained) * 127).round().to(torch.int8))

    def forward(self, pieces: Tensor) -> Tensor:
        return self.rows[pieces].float() / 127


class Convolutions(nn.Module):
    """The student's reader: each layer shows a piece two neighbours, twice as far off as the last did."""

    def __init__(self, pretrained: Tensor, size: int, layers: int) -> None:
        super().__init__()
        self.size = size
        self.vectors: Any = Vectors(pretrained, size)
        self.marks = Marks(size, scale=5)
        self.layers = nn.ModuleList(nn.Linear(3 * size, size) for _ in range(layers))
        self.dropout = nn.Dropout(0.1)

    def forward(self, stream: Tensor) -> Any:
        states = self.dropout(self.vectors(stream[:, PIECE])) + self.marks(stream)
        for depth, layer in enumerate(self.layers):
            reach = 2**depth
            padded = functional.pad(states, (0, 0, reach, reach))
            around = torch.cat([padded[: -2 * reach], states, padded[2 * reach :]], 1)
            states = states + self.dropout(layer(around).relu())
        return states


class SceneNetwork(nn.Module):
    def __init__(self, reader: Encoder | Convolutions, hidden: int) -> None:
        super().__init__()
        self.reader = reader
        self.width = 4 * hidden
        self.dropout = nn.Dropout(0.15)
        self.found = nn.Linear(reader.size, reader.size)
        self.sentence = nn.Sequential(
            self.dropout, nn.Linear(3 * reader.size, 2 * hidden), nn.LayerNorm(2 * hidden), nn.ReLU()
        )
        self.context = nn.GRU(2 * hidden, hidden, 2, batch_first=True, bidirectional=True, dropout=0.15)
        self.head = nn.Sequential(self.dropout, nn.Linear(self.width, len(OUTPUTS)))

    def forward(self, stream: Tensor) -> Any:
        """The chances of each sentence in one passage."""
        return self.head(self.states(stream, 1)).sigmoid()

    def states(self, stream: Tensor, passages: int) -> Tensor:
        """Each sentence alone and in its context. The passages have equally many sentences."""
        with torch.autocast("cuda", torch.bfloat16, enabled=stream.is_cuda):
            pieces = self.reader(stream).float()
        starts = stream[:, GAP] > 0
        firsts = starts.nonzero()[:, 0]
        owners = (starts.long().cumsum(0) - 1)[:, None].expand_as(pieces)
        opening, closing = pieces[firsts], pieces[firsts.roll(-1, 0) - 1]
        found = torch.zeros_like(opening).scatter_add(0, owners, self.found(pieces).relu()).log1p()
        sentences = self.sentence(torch.cat([opening, closing, found], 1))
        context = self.context(sentences.view(passages, -1, self.context.input_size))[0]
        return torch.cat([sentences, context.flatten(0, 1)], 1)


@torch.no_grad()
def as_onnx(student: SceneNetwork, sample: Tensor) -> bytes:
    frozen: Any = deepcopy(student).cpu().eval()
    frozen.reader.vectors = Table(frozen.reader.vectors)
    graph: Any = io.BytesIO()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about batches of other sizes, which it never gets
        torch.onnx.export(
            frozen,
            (sample,),
            graph,
            input_names=["stream"],
            output_names=["chances"],
            dynamic_axes={"stream": {0: "pieces"}, "chances": {0: "sentences"}},
            opset_version=18,
            dynamo=False,
        )
    return bytes(graph.getvalue())

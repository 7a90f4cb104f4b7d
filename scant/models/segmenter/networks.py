"""The segmenter's networks: an encoder of word pieces, and then a GRU over sentences. They need torch."""

import io
import warnings
from copy import deepcopy
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from scant.models.encoders import widest_window
from scant.models.prose import Gap
from scant.models.stream import CUE, CUES, GAP, OUTPUTS, PIECE
from scant.models.wordpieces import OUTPUT_NAME

_WINDOW = 384  # pieces that the encoder sees at once


class CueEmbeddings(nn.Module):
    """Vectors for a piece's cue and gap. They start at zero, so as not to disturb a pretrained encoder."""

    def __init__(self, size: int, scale: float = 1) -> None:
        super().__init__()
        self.cues = nn.Parameter(torch.zeros(CUES, size))
        self.gaps = nn.Parameter(torch.zeros(Gap.BREAK + 1, size))
        self.scale = scale

    def forward(self, stream: Tensor) -> Tensor:
        gaps = stream[:, GAP].clamp(max=int(Gap.BREAK))
        cues = functional.embedding(stream[:, CUE], self.cues * self.scale)
        return cues + functional.embedding(gaps, self.gaps * self.scale)


class TransformerEncoder(nn.Module):
    """The teacher's encoder: a pretrained transformer, over windows of the stream."""

    def __init__(self, pretrained: Any) -> None:
        super().__init__()
        self.pretrained = pretrained
        self.size: int = pretrained.config.hidden_size
        self.cue_embeddings = CueEmbeddings(pretrained.get_input_embeddings().embedding_dim)
        self.window = min(_WINDOW, widest_window(pretrained))

    def forward(self, stream: Tensor) -> Any:
        # The stream wraps around, so that the last window is full of text too.
        places = torch.arange(len(stream) + -len(stream) % self.window, device=stream.device) % len(stream)
        vectors = self.pretrained.get_input_embeddings()(stream[places, PIECE]) + self.cue_embeddings(
            stream[places]
        )
        states = self.pretrained(inputs_embeds=vectors.unflatten(0, (-1, self.window))).last_hidden_state
        return states.flatten(0, 1)[: len(stream)]


class PieceEmbeddings(nn.Module):
    """The pretrained vectors stay fixed, so that an unseen word stays close to similar words."""

    def __init__(self, pretrained: Tensor, size: int) -> None:
        super().__init__()
        self.pretrained = nn.Buffer(functional.layer_norm(pretrained, pretrained.shape[1:]))
        self.projection = nn.Sequential(
            nn.Linear(pretrained.shape[1], 1024), nn.GELU(), nn.Linear(1024, size), nn.Tanh()
        )

    def forward(self, pieces: Tensor) -> Tensor:
        distinct, places = torch.unique(pieces, return_inverse=True)
        return functional.embedding(places, self.projection(self.pretrained[distinct]).float())


class QuantisedEmbeddings(nn.Module):
    """`PieceEmbeddings` computed once for every piece, in 8 bits."""

    def __init__(self, vectors: PieceEmbeddings) -> None:
        super().__init__()
        self.rows = nn.Buffer((vectors.projection(vectors.pretrained) * 127).round().to(torch.int8))

    def forward(self, pieces: Tensor) -> Tensor:
        return self.rows[pieces].float() / 127


class ConvolutionalEncoder(nn.Module):
    """The student's encoder: convolutions of width 3, whose dilation doubles with each layer."""

    def __init__(self, pretrained: Tensor, size: int, layers: int) -> None:
        super().__init__()
        self.size = size
        self.vectors: Any = PieceEmbeddings(pretrained, size)
        self.cue_embeddings = CueEmbeddings(size, scale=5)
        self.layers = nn.ModuleList(nn.Linear(3 * size, size) for _ in range(layers))
        self.dropout = nn.Dropout(0.1)

    def forward(self, stream: Tensor) -> Any:
        states = self.dropout(self.vectors(stream[:, PIECE])) + self.cue_embeddings(stream)
        for depth, layer in enumerate(self.layers):
            dilation = 2**depth
            padded = functional.pad(states, (0, 0, dilation, dilation))
            around = torch.cat([padded[: -2 * dilation], states, padded[2 * dilation :]], 1)
            states = states + self.dropout(layer(around).relu())
        return states


class SceneNetwork(nn.Module):
    def __init__(self, encoder: TransformerEncoder | ConvolutionalEncoder, hidden: int) -> None:
        super().__init__()
        self.encoder = encoder
        self.width = 4 * hidden
        self.dropout = nn.Dropout(0.15)
        self.pooling = nn.Linear(encoder.size, encoder.size)
        self.sentence = nn.Sequential(
            self.dropout, nn.Linear(3 * encoder.size, 2 * hidden), nn.LayerNorm(2 * hidden), nn.ReLU()
        )
        self.context = nn.GRU(2 * hidden, hidden, 2, batch_first=True, bidirectional=True, dropout=0.15)
        self.head = nn.Sequential(self.dropout, nn.Linear(self.width, len(OUTPUTS)))

    def forward(self, stream: Tensor) -> Any:
        """The probabilities of each sentence in one passage."""
        return self.head(self.states(stream, 1)).sigmoid()

    def states(self, stream: Tensor, passages: int) -> Tensor:
        """Each sentence alone and in its context. The passages have equally many sentences."""
        with torch.autocast("cuda", torch.bfloat16, enabled=stream.is_cuda):
            pieces = self.encoder(stream).float()
        starts = stream[:, GAP] > 0
        firsts = starts.nonzero()[:, 0]
        sentence_of = (starts.long().cumsum(0) - 1)[:, None].expand_as(pieces)
        opening, closing = pieces[firsts], pieces[firsts.roll(-1, 0) - 1]
        pooled = torch.zeros_like(opening).scatter_add(0, sentence_of, self.pooling(pieces).relu()).log1p()
        sentences = self.sentence(torch.cat([opening, closing, pooled], 1))
        context = self.context(sentences.view(passages, -1, self.context.input_size))[0]
        return torch.cat([sentences, context.flatten(0, 1)], 1)


@torch.no_grad()
def as_onnx(student: SceneNetwork, sample: Tensor) -> bytes:
    frozen: Any = deepcopy(student).cpu().eval()
    frozen.encoder.vectors = QuantisedEmbeddings(frozen.encoder.vectors)
    graph: Any = io.BytesIO()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about batches of other sizes, which it never gets
        torch.onnx.export(
            frozen,
            (sample,),
            graph,
            input_names=["stream"],
            output_names=[OUTPUT_NAME],
            dynamic_axes={"stream": {0: "pieces"}, OUTPUT_NAME: {0: "sentences"}},
            opset_version=18,
            dynamo=False,
        )
    return bytes(graph.getvalue())

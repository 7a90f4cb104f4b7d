"""Fine-tune pretrained encoders on the labels, and distil what they then know into the small network."""

import math
from collections.abc import Sequence
from copy import deepcopy
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from tqdm import trange

from scant.models.optimiser import DEVICE, descend, rise_and_fall
from scant.models.segmenter.networks import Convolutions, Encoder, SceneNetwork, as_onnx
from scant.models.segmenter.prose import Gap
from scant.models.segmenter.stream import GAP, OPENS, OUTPUTS, PARAGRAPH, PIECE, sentence_edges
from scant.models.wordpieces import Floats, Integers

if TYPE_CHECKING:
    from scant.models.segmenter.model import SegmenterSettings

_PASSAGE = 64  # sentences
_WEIGHTS = (2.0, 0.5, 0.3, 0.5, 0.5, 0.3)  # of each output in the loss
_HINTS = 32  # numbers that sum up the teachers' state at a sentence, for the student to guess
_FLATTENED, _UNHEADED = 0.25, 0.6  # the shares of passages that lose their paragraph breaks, and headings


class Course(NamedTuple):
    name: str
    epochs: int
    rate: float
    batch: int
    masked: float
    """The share of pieces that are hidden."""


class Lesson:
    """Texts as one stream, with each sentence's outputs and then hints: NaN where nobody knows them."""

    def __init__(self, streams: Sequence[Integers], targets: Sequence[Floats] = ()) -> None:
        stream = np.concatenate(streams)
        self.stream, self.edges = (torch.from_numpy(a).to(DEVICE) for a in (stream, sentence_edges(stream)))
        self.gaps = self.stream[self.edges[:-1], GAP]
        self.targets = torch.full((len(self), len(OUTPUTS) + _HINTS), math.nan, device=DEVICE)
        first = 0
        for known in targets:
            self.targets[first : first + len(known), : known.shape[1]] = torch.from_numpy(known)
            first += len(known)
        self.targets[:, PARAGRAPH] = torch.where(self.gaps == Gap.UNKNOWN, math.nan, self.gaps > Gap.SENTENCE)
        self.last_start = max(0, len(self) - _PASSAGE)

    def __len__(self) -> int:
        return len(self.gaps)

    def passages(self, firsts: Tensor) -> Tensor:
        """The numbers of their sentences, a row for each."""
        return firsts.to(DEVICE)[:, None] + torch.arange(min(_PASSAGE, len(self)), device=DEVICE)

    def excerpt(self, passages: Tensor, gaps: Tensor) -> Tensor:
        """The passages' stream, with these gaps in place of their own."""
        starts = self.edges[passages.flatten()]
        lengths = self.edges[passages.flatten() + 1] - starts
        firsts = lengths.cumsum(0) - lengths
        shifts = (starts - firsts).repeat_interleave(lengths)
        stream = self.stream[shifts + torch.arange(len(shifts), device=DEVICE)]
        stream[firsts, GAP] = gaps.flatten()
        return stream


def distil(
    labelled: Sequence[Integers],
    targets: Sequence[Floats],
    unlabelled: Sequence[Integers],
    encoder: Any,
    mask: int,
    settings: "SegmenterSettings",
    seed: int,
) -> bytes:
    """The student's graph. It learns the labels where there are any, and the teachers' opinion elsewhere."""
    torch.manual_seed(seed)
    if unlabelled:
        lesson, books = Lesson(labelled, targets), Lesson(unlabelled)
        chances, states = [], []
        for number in range(1, settings.teachers + 1):
            teacher = SceneNetwork(Encoder(deepcopy(encoder)), settings.hidden)
            course = Course(f"teacher {number}", settings.teacher_epochs, settings.teacher_rate, 8, masked=0)
            _learn(teacher, lesson, course, mask)
            opinion = _opinion(teacher, books)
            chances.append(opinion[:, : len(OUTPUTS)].clone())
            states.append(_principal(opinion[:, len(OUTPUTS) :], 3 * _HINTS))
        consensus = torch.stack(chances).mean(0)
        consensus[books.gaps >= Gap.BREAK, OPENS] = 1  # it stays a target when the heading is hidden
        hints = _principal(torch.cat(states, 1), _HINTS)
        hints /= hints.std(0, correction=0).sqrt() + 1e-6  # halfway to equal weights
        targets = [*targets, torch.cat([consensus, hints / hints.std()], 1).cpu().numpy()]
    vectors = encoder.get_input_embeddings().weight.detach()
    student = SceneNetwork(Convolutions(vectors, settings.size, settings.layers), settings.hidden)
    course = Course("student", settings.epochs, settings.rate, 64, settings.masked)
    _learn(student, Lesson([*labelled, *unlabelled], targets), course, mask)
    return as_onnx(student, torch.from_numpy(max(labelled, key=len)))


def _learn(network: SceneNetwork, lesson: Lesson, course: Course, mask: int) -> None:
    """Train on passages cut at random places, with some of their layout and pieces hidden."""
    batch = min(course.batch, math.ceil(len(lesson) / _PASSAGE / 50))
    steps = course.epochs * math.ceil(len(lesson) / _PASSAGE / batch)
    guess = nn.Linear(network.width, _HINTS)
    learner = nn.ModuleList([network, guess]).to(DEVICE).train()
    named = list(learner.named_parameters())
    groups: list[dict[str, Any]] = [
        {"params": [weights for name, weights in named if ".pretrained." in name], "lr": course.rate},
        {"params": [weights for name, weights in named if ".pretrained." not in name]},
    ]
    is_teacher = isinstance(network.reader, Encoder)
    optimizer = torch.optim.AdamW(groups, 1e-3 if is_teacher else course.rate, weight_decay=0.05, fused=True)
    schedule = rise_and_fall(optimizer, steps, warm_up=0.06)
    for _ in trange(steps, desc=course.name, disable=None):
        passages = lesson.passages(torch.randint(lesson.last_start + 1, (batch,)))
        gaps, draws = lesson.gaps[passages], torch.rand(2, batch, 1, device=DEVICE)
        gaps.masked_fill_((gaps == Gap.BREAK) & (draws[0] < _UNHEADED), Gap.PARAGRAPH)
        gaps.masked_fill_((gaps < Gap.UNKNOWN) & (draws[1] < _FLATTENED), Gap.UNKNOWN)
        stream = lesson.excerpt(passages, gaps)
        stream[:, PIECE].masked_fill_(torch.rand(len(stream), device=DEVICE) < course.masked, mask)
        states = network.states(stream, batch)
        targets = lesson.targets[passages.flatten()]
        descend(_loss(network.head(states), guess(network.dropout(states)), targets), schedule)


def _loss(logits: Tensor, guesses: Tensor, targets: Tensor) -> Any:
    outputs, hints = torch.split(targets.nan_to_num(), [len(OUTPUTS), _HINTS], 1)
    deciding = functional.binary_cross_entropy_with_logits(logits, outputs, reduction="none")
    losses = torch.cat([deciding * logits.new_tensor(_WEIGHTS), (guesses - hints).square() / _HINTS], 1)
    return (losses * ~targets.isnan()).mean(0).sum()


@torch.no_grad()
def _opinion(network: SceneNetwork, lesson: Lesson) -> Tensor:
    """Each sentence's chances and state: a mean over passages, in which those centred on it count most."""
    network.eval()
    passages = lesson.passages(torch.tensor([*range(0, lesson.last_start, _PASSAGE // 2), lesson.last_start]))
    weights = torch.hann_window(passages.shape[1] + 2, periodic=False, device=DEVICE)[1:-1, None]
    totals = torch.zeros(len(lesson), len(OUTPUTS) + network.width + 1, device=DEVICE)
    for group in torch.split(passages, 32 if DEVICE.type == "cuda" else 2):
        states = network.states(lesson.excerpt(group, lesson.gaps[group]), len(group))
        counted = functional.pad(torch.cat([network.head(states).sigmoid(), states], 1), (0, 1), value=1)
        totals.index_add_(0, group.flatten(), counted * weights.repeat(len(group), 1))
    return totals[:, :-1] / totals[:, -1:]


def _principal(rows: Tensor, count: int) -> Any:
    """The rows along their `count` principal axes."""
    centred = rows - rows.mean(0)
    return centred @ torch.linalg.eigh(centred.T @ centred).eigenvectors[:, -count:]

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

from scant.models.encoders import load_encoder, vocabulary_of, widest_window
from scant.models.optimiser import DEVICE, descend, rise_and_fall
from scant.models.tagger.network import OUTPUTS, Network, read_in_windows
from scant.models.tagger.student import Student
from scant.models.wordpieces import Floats, Integers, Tokens, Vocabulary

if TYPE_CHECKING:
    from scant.models.tagger.model import TaggerSettings

_WIDTH = 126


class Lesson(NamedTuple):
    """Pieces and the outputs wanted for each, which are NaN where nobody knows them."""

    pieces: Integers
    targets: Floats

    @classmethod
    def of(cls, vocabulary: Vocabulary, tokens: Tokens, targets: Floats) -> "Lesson":
        pieces, firsts = vocabulary.stream(tokens)
        return cls(pieces, np.repeat(targets, np.diff(firsts, append=len(pieces)), axis=0))

    @classmethod
    def joined(cls, lessons: Sequence["Lesson"]) -> "Lesson":
        return cls(*(np.concatenate(parts) for parts in zip(*lessons, strict=True)))


class Teacher(nn.Module):
    def __init__(self, encoder: Any, opening: int) -> None:
        super().__init__()
        self.encoder = deepcopy(encoder)
        self.head = nn.Sequential(nn.Dropout(0.1), nn.Linear(self.encoder.config.hidden_size, OUTPUTS))
        self.opening = opening

    def forward(self, pieces: Tensor) -> Any:
        with torch.autocast("cuda", torch.bfloat16, enabled=pieces.is_cuda):
            states = self.encoder(functional.pad(pieces, (1, 0), value=self.opening)).last_hidden_state
        return self.head(states[:, 1:].float())

    @torch.no_grad()
    def chances(self, windows: Integers) -> Any:
        logits = self.eval()(torch.from_numpy(windows).to(DEVICE))
        return torch.cat([logits[..., :1].sigmoid(), logits[..., 1:].softmax(-1)], -1).cpu().numpy()


def distil(
    labelled: Sequence[tuple[Tokens, Floats]],
    unlabelled: Sequence[Tokens],
    settings: "TaggerSettings",
    seed: int,
) -> Network:
    """The student learns the labels where there are any, and the teachers' mean opinion elsewhere."""
    torch.manual_seed(seed)
    tokenizer, encoder = load_encoder(settings.encoder)
    vocabulary = vocabulary_of(tokenizer)
    lesson = Lesson.joined([Lesson.of(vocabulary, *pair) for pair in labelled])
    if unlabelled:
        pieces = np.concatenate([vocabulary.stream(tokens).pieces for tokens in unlabelled])
        opinion = np.zeros((len(pieces), OUTPUTS), np.float32)
        width = min(_WIDTH, widest_window(encoder) - 1)  # the opening piece takes a place
        for number in range(1, settings.teachers + 1):
            teacher = Teacher(encoder, tokenizer.cls_token_id)
            _learn(
                teacher, lesson, width, settings.teacher_epochs, settings.teacher_rate, f"teacher {number}"
            )
            opinion += read_in_windows(teacher.chances, pieces, width, margin=min(24, width // 4), batch=256)
        opinion /= settings.teachers
        lesson = Lesson.joined([lesson, Lesson(pieces, opinion)])
    student = Student(encoder.get_input_embeddings().weight.detach(), settings.hidden)
    _learn(student, lesson, _WIDTH, settings.epochs, settings.rate, "student")
    return Network(student.as_onnx(), vocabulary)


def _learn(network: nn.Module, lesson: Lesson, width: int, epochs: int, rate: float, name: str) -> None:
    """Train on windows cut at random places, so that no two epochs see a sentence in the same setting."""
    pieces, targets = (torch.from_numpy(array).to(DEVICE) for array in lesson)
    window = torch.arange(min(width, len(pieces)), device=DEVICE)
    batch = min(max(len(pieces) // len(window) // 120, 2), 128)
    steps = epochs * math.ceil(len(pieces) / len(window) / batch)
    network.to(DEVICE).train()
    schedule = rise_and_fall(torch.optim.AdamW(network.parameters(), rate, fused=True), steps, warm_up=0.1)
    for _ in trange(steps, desc=name, disable=None):
        places = torch.randint(len(pieces) - len(window) + 1, (batch, 1), device=DEVICE) + window
        descend(_loss(network(pieces[places]), targets[places]), schedule)


def _loss(logits: Tensor, targets: Tensor) -> Any:
    known, targets = ~targets[..., 0].isnan(), targets.nan_to_num()
    token = functional.binary_cross_entropy_with_logits(logits[..., 0], targets[..., 0], reduction="none")
    sentence = -(targets[..., 1:] * logits[..., 1:].log_softmax(-1)).sum(-1)
    return ((token + sentence / 2) * known).mean()

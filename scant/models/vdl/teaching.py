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

from scant.models.device import DEVICE
from scant.models.pieces import Floats, Integers, Tokens, Vocabulary
from scant.models.scenes.network import load_encoder
from scant.models.vdl.network import OUTPUTS, Network, read_in_windows
from scant.models.vdl.student import Student

if TYPE_CHECKING:
    from scant.models.vdl.tagger import TaggerSettings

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
    tokenizer.backend_tokenizer.no_padding()
    vocabulary = Vocabulary(tokenizer.backend_tokenizer, tokenizer.sep_token_id)
    lesson = Lesson.joined([Lesson.of(vocabulary, *pair) for pair in labelled])
    if unlabelled:
        pieces = np.concatenate([vocabulary.stream(tokens).pieces for tokens in unlabelled])
        opinion = np.zeros((len(pieces), OUTPUTS), np.float32)
        for number in range(1, settings.teachers + 1):
            teacher = Teacher(encoder, tokenizer.cls_token_id)
            learn(teacher, lesson, settings.teacher_epochs, settings.teacher_rate, f"teacher {number}")
            opinion += read_in_windows(teacher.chances, pieces, _WIDTH, margin=24, batch=256)
        opinion /= settings.teachers
        lesson = Lesson.joined([lesson, Lesson(pieces, opinion)])
    student = Student(encoder.get_input_embeddings().weight.detach(), settings.hidden)
    learn(student, lesson, settings.epochs, settings.rate, "student")
    return Network(student.as_onnx(), vocabulary)


def learn(network: nn.Module, lesson: Lesson, epochs: int, rate: float, name: str) -> None:
    """Train on windows cut at random places, so that no two epochs see a sentence in the same setting."""
    pieces, targets = (torch.from_numpy(array).to(DEVICE) for array in lesson)
    window = torch.arange(min(_WIDTH, len(pieces)), device=DEVICE)
    batch = min(max(len(pieces) // len(window) // 120, 2), 128)
    steps = epochs * math.ceil(len(pieces) / len(window) / batch)
    network.to(DEVICE).train()
    optimizer = torch.optim.AdamW(network.parameters(), rate, fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimizer, lambda step: min((step + 1) / (0.1 * steps + 1), 1 - step / steps)
    )
    for _ in trange(steps, desc=name, disable=None):
        places = torch.randint(len(pieces) - len(window) + 1, (batch, 1), device=DEVICE) + window
        optimizer.zero_grad()
        _loss(network(pieces[places]), targets[places]).backward()
        nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimizer.step()
        schedule.step()


def _loss(logits: Tensor, targets: Tensor) -> Any:
    known, targets = ~targets[..., 0].isnan(), targets.nan_to_num()
    token = functional.binary_cross_entropy_with_logits(logits[..., 0], targets[..., 0], reduction="none")
    sentence = -(targets[..., 1:] * logits[..., 1:].log_softmax(-1)).sum(-1)
    return ((token + sentence / 2) * known).mean()

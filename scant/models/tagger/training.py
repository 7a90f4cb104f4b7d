"""Fine-tune pretrained encoders on the labels, and distil them into the small network."""

import math
from collections.abc import Sequence
from copy import deepcopy
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from tqdm import trange

from scant.models.encoders import load_encoder, vocabulary_of, widest_window
from scant.models.optimiser import DEVICE, linear_schedule, take_step
from scant.models.tagger.distillation import DistillationSettings, TrainingConfig
from scant.models.tagger.network import OUTPUTS, TaggerNetwork, read_in_windows
from scant.models.tagger.student import Student
from scant.models.wordpieces import Floats, Integers, SentenceTokens, Vocabulary

_WIDTH = 126


class PieceDataset(NamedTuple):
    """Word pieces and the targets of each, which are NaN where there is no label."""

    pieces: Integers
    targets: Floats

    @classmethod
    def of(cls, vocabulary: Vocabulary, tokens: SentenceTokens, targets: Floats) -> "PieceDataset":
        pieces, firsts = vocabulary.stream(tokens)
        return cls(pieces, np.repeat(targets, np.diff(firsts, append=len(pieces)), axis=0))

    @classmethod
    def joined(cls, datasets: Sequence["PieceDataset"]) -> "PieceDataset":
        return cls(*(np.concatenate(parts) for parts in zip(*datasets, strict=True)))


class Teacher(nn.Module):
    def __init__(self, encoder: Any, cls_token: int) -> None:
        super().__init__()
        self.encoder = deepcopy(encoder)
        self.head = nn.Sequential(nn.Dropout(0.1), nn.Linear(self.encoder.config.hidden_size, OUTPUTS))
        self.cls_token = cls_token

    def forward(self, pieces: Tensor) -> Any:
        with torch.autocast("cuda", torch.bfloat16, enabled=pieces.is_cuda):
            states = self.encoder(functional.pad(pieces, (1, 0), value=self.cls_token)).last_hidden_state
        return self.head(states[:, 1:].float())

    @torch.no_grad()
    def probabilities(self, windows: Integers) -> Any:
        logits = self.eval()(torch.from_numpy(windows).to(DEVICE))
        return torch.cat([logits[..., :1].sigmoid(), logits[..., 1:].softmax(-1)], -1).cpu().numpy()


def distil(
    labelled: Sequence[tuple[SentenceTokens, Floats]],
    unlabelled: Sequence[SentenceTokens],
    settings: DistillationSettings,
    seed: int,
) -> TaggerNetwork:
    """The student learns the labels where there are any, and the teachers' mean predictions elsewhere."""
    torch.manual_seed(seed)
    tokenizer, encoder = load_encoder(settings.encoder)
    vocabulary = vocabulary_of(tokenizer)
    dataset = PieceDataset.joined([PieceDataset.of(vocabulary, *pair) for pair in labelled])
    if unlabelled:
        pieces = np.concatenate([vocabulary.stream(tokens).pieces for tokens in unlabelled])
        predictions = np.zeros((len(pieces), OUTPUTS), np.float32)
        width = min(_WIDTH, widest_window(encoder) - 1)  # [CLS] takes one position
        for config in settings.teacher_configs():
            teacher = Teacher(encoder, tokenizer.cls_token_id)
            _train(teacher, dataset, width, config)
            predictions += read_in_windows(
                teacher.probabilities, pieces, width, margin=min(24, width // 4), batch=256
            )
        predictions /= settings.teachers
        dataset = PieceDataset.joined([dataset, PieceDataset(pieces, predictions)])
    student = Student(encoder.get_input_embeddings().weight.detach(), settings.hidden)
    _train(student, dataset, _WIDTH, settings.student_config())
    return TaggerNetwork(student.as_onnx(), vocabulary)


def _train(network: nn.Module, dataset: PieceDataset, width: int, config: TrainingConfig) -> None:
    """Train on windows cut at random places, so that no two epochs see a sentence in the same context."""
    pieces, targets = (torch.from_numpy(array).to(DEVICE) for array in dataset)
    window = torch.arange(min(width, len(pieces)), device=DEVICE)
    batch = min(max(len(pieces) // len(window) // 120, 2), 128)
    steps = config.epochs * math.ceil(len(pieces) / len(window) / batch)
    network.to(DEVICE).train()
    optimizer = torch.optim.AdamW(network.parameters(), config.rate, fused=True)
    schedule = linear_schedule(optimizer, steps, warm_up=0.1)
    for _ in trange(steps, desc=config.name, disable=None):
        places = torch.randint(len(pieces) - len(window) + 1, (batch, 1), device=DEVICE) + window
        take_step(_loss(network(pieces[places]), targets[places]), schedule)


def _loss(logits: Tensor, targets: Tensor) -> Any:
    known, targets = ~targets[..., 0].isnan(), targets.nan_to_num()
    token = functional.binary_cross_entropy_with_logits(logits[..., 0], targets[..., 0], reduction="none")
    sentence = -(targets[..., 1:] * logits[..., 1:].log_softmax(-1)).sum(-1)
    return ((token + sentence / 2) * known).mean()

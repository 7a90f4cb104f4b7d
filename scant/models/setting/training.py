"""Train a teacher on a frozen encoder's vectors, and distil it into the small network."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple, cast

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from scant.models.convolutions import ConvolutionalEncoder, PieceEmbeddings, WordProjection, as_onnx
from scant.models.frozen import FrozenEncoder
from scant.models.optimiser import (
    DEVICE,
    HAS_BFLOAT16,
    epochs_left,
    linear_schedule,
    optimizers_of,
    quick_products,
    take_step,
)
from scant.models.setting.excerpts import LEAD, REACH, ROLE, Role, SegmentRows
from scant.models.setting.network import SettingNetwork
from scant.models.setting.options import SettingOptions
from scant.models.setting.outputs import GOES_ON, KINDS, OPENS
from scant.models.setting.targets import UNSAID, LabelledText, Target
from scant.models.stream import GAP, PIECE
from scant.util.checksums import checksum

_BATCH = 32
_TEACHER_SIZE, _PIECE_LAYER = 128, 256
_DECAY = 0.1
_SHORT = 64  # four mentions in five lie within so many tokens, so training often reads no further
_MASKED = 0.05  # the share of pieces that are hidden from the student
_UNLABELLED = 2  # for each segment, the random openings that the student reads with the teacher
_UNKNOWN = -1

Member = tuple[LabelledText, Target]


class ExcerptBatch(NamedTuple):
    excerpts: Tensor
    vectors: Tensor
    tokens: Tensor
    """The targets, which are `_UNKNOWN` where there is nothing to learn."""

    @classmethod
    def of(cls, members: Sequence[Member]) -> "ExcerptBatch":
        excerpts, vectors = [], []
        tokens = np.full((len(members), members[0][1].segment.width, 2 * len(KINDS)), _UNKNOWN, np.float32)
        for (text, target), wanted in zip(members, tokens[:, LEAD:], strict=True):
            excerpt, rows = text.story.excerpt(target.segment)
            excerpts.append(excerpt)
            vectors.append(np.load(text.vectors, mmap_mode="r")[text.story.tokens[rows]])
            _fill(wanted[: target.segment.length], target)
        precision = torch.bfloat16 if HAS_BFLOAT16 else torch.float32
        return cls(
            torch.from_numpy(np.stack(excerpts)).to(DEVICE),
            torch.from_numpy(np.concatenate(vectors)).to(DEVICE, precision),
            torch.from_numpy(tokens).to(DEVICE),
        )


def _fill(wanted: Any, target: Target) -> None:
    """Only first mentions are marked, so nothing is known of the tokens after one."""
    for kind, rows in target.mentions.items():
        opens, goes_on = (wanted[:, part][:, KINDS.index(kind)] for part in (OPENS, GOES_ON))
        first, end = (row - target.segment.own[0] for row in rows)
        if rows == UNSAID or first >= len(wanted):
            opens[:] = 0
        else:
            opens[:first], opens[first] = 0, 1
            goes_on[first + 1 : end], goes_on[end : end + 1] = 1, 0


class Distillation:
    def __init__(
        self, texts: Sequence[LabelledText], options: SettingOptions, seed: int, folder: Path
    ) -> None:
        """`folder` keeps the vectors that the teacher reads, and the checkpoints."""
        self.options, self.seed, self.folder = options, seed, folder
        frozen = FrozenEncoder(options.teacher, options.teacher_layers, options.teacher_revision)
        stored = (
            cast("np.memmap[Any, Any]", frozen.stored(text.prose, folder / "vectors")) for text in texts
        )
        self.texts = [
            text._replace(vectors=str(one.filename)) for text, one in zip(texts, stored, strict=True)
        ]
        labels = [(Path(text.vectors).name, text.targets) for text in self.texts]
        self.digest = checksum(repr((replace(options, checkpoints=""), seed, labels)))
        """Stands for all that the training starts from, so another training never finds its checkpoints."""

    def teacher(self) -> SettingNetwork:
        torch.manual_seed(self.seed)
        some = self.texts[:: 1 + len(self.texts) // 50]
        sample = np.concatenate([np.load(text.vectors, mmap_mode="r")[:200] for text in some])
        projection = WordProjection(sample.shape[1], _TEACHER_SIZE)
        projection.standardise(sample)
        encoder = ConvolutionalEncoder(nn.Sequential(projection, nn.GELU()), _TEACHER_SIZE, layers=0)
        teacher = SettingNetwork(encoder, self.options.hidden, dropout=0.2)

        def loss(batch: ExcerptBatch) -> Tensor:
            return _against_labels(teacher.logits(batch.excerpts, batch.vectors)[1], batch)

        self._fit("teacher", teacher, loss, self.options.teacher_epochs, unlabelled=0)
        return teacher.eval()

    def student(self, teacher: SettingNetwork, pretrained: Tensor, mask: int) -> bytes:
        """Its graph. It learns the labels, and the teacher's probabilities and states."""
        torch.manual_seed(self.seed)
        options = self.options
        pieces = PieceEmbeddings(pretrained, options.size, _PIECE_LAYER)
        student = SettingNetwork(
            ConvolutionalEncoder(pieces, options.size, options.layers), options.hidden, 0
        )
        hints = nn.Linear(2 * options.hidden, 2 * options.hidden)

        def loss(batch: ExcerptBatch) -> Tensor:
            excerpts = batch.excerpts.clone()
            excerpts[..., PIECE].masked_fill_(torch.rand(excerpts.shape[:2], device=DEVICE) < _MASKED, mask)
            states, tokens = student.logits(excerpts)
            with torch.no_grad():
                taught = teacher.logits(batch.excerpts, batch.vectors)
            imitation = _against_teacher((hints(states), tokens), taught, batch)
            return imitation + _against_labels(tokens, batch) / 2

        self._fit("student", nn.ModuleList([student, hints]), loss, options.epochs, _UNLABELLED)
        sample, _ = self.texts[0].story.excerpt(self.texts[0].targets[0][0].segment)
        return as_onnx(student, excerpt=torch.from_numpy(sample))

    def _fit(
        self,
        name: str,
        modules: nn.Module,
        loss: Callable[[ExcerptBatch], Tensor],
        epochs: int,
        unlabelled: int,
    ) -> None:
        """An epoch has each segment, and for each so many `unlabelled` openings."""
        random = np.random.default_rng(self.seed)
        plan = [
            _batches([*_labelled(self.texts, random), *_unlabelled(self.texts, unlabelled, random)], random)
            for _ in range(epochs)
        ]
        steps = min(map(len, plan))
        optimizers = optimizers_of(modules.to(DEVICE), self.options.rate, _DECAY)
        schedules = [linear_schedule(one, epochs * steps, warm_up=0.05) for one in optimizers]
        checkpoint = (
            self.folder / f"setting-{name}-{self.digest[:16]}.pt" if self.options.checkpoints else None
        )
        for epoch in epochs_left(name, epochs, steps, modules, schedules, checkpoint):
            torch.manual_seed(self.seed + epoch)
            for members in plan[epoch][:steps]:
                with quick_products():
                    error = loss(ExcerptBatch.of(members))
                take_step(error, *schedules)


def _labelled(texts: Sequence[LabelledText], random: Any) -> list[Member]:
    """Each segment once, at either granularity and reach."""
    members = []
    for text in texts:
        for ways in text.targets:
            target = ways[random.integers(len(ways))]
            segment = target.segment._replace(reach=(_SHORT, REACH)[random.integers(2)])
            members.append((text, target._replace(segment=segment)))
    return members


def _unlabelled(texts: Sequence[LabelledText], times: int, random: Any) -> Iterator[Member]:
    """Openings at random sentences. Most are of narration, as those of scenes are."""
    for text in texts:
        starts = np.flatnonzero(text.story.stream[:, GAP])
        weights = np.where(np.diff(text.story.quoted)[starts], 0.1, 1)
        for first in random.choice(starts, times * len(text.targets), p=weights / weights.sum()).tolist():
            own, before = (first, min(first + REACH, len(text.story.stream))), (max(0, first - REACH), first)
            yield text, Target(SegmentRows(own, before, 0, _SHORT), {}, None)


def _batches(members: Sequence[Member], random: Any) -> list[list[Member]]:
    by_width = defaultdict(list)
    for index in random.permutation(len(members)):
        by_width[members[index][1].segment.width].append(members[index])
    batches = [alike[at : at + _BATCH] for alike in by_width.values() for at in range(0, len(alike), _BATCH)]
    return [batches[index] for index in random.permutation(len(batches))]


def _against_labels(tokens: Tensor, batch: ExcerptBatch) -> Tensor:
    known = batch.tokens != _UNKNOWN
    spans = functional.binary_cross_entropy_with_logits(tokens, batch.tokens * known, known, reduction="sum")
    return spans / _BATCH


def _against_teacher(own: Sequence[Tensor], taught: Sequence[Tensor], batch: ExcerptBatch) -> Tensor:
    """Whether a span goes on matters only where one may be open."""
    probabilities = taught[1].sigmoid()
    in_scene = (batch.excerpts[..., ROLE, None] == Role.SCENE).expand_as(probabilities[..., OPENS])
    may_be_open = probabilities[..., OPENS]
    for _ in range(4):
        may_be_open = (
            probabilities[..., OPENS] + may_be_open.roll(1, 1) * probabilities[..., GOES_ON]
        ) * in_scene
    weights = torch.cat([in_scene, may_be_open.roll(1, 1)], 2)
    spans = functional.binary_cross_entropy_with_logits(own[1], probabilities, weights, reduction="sum")
    states = taught[0].float()
    hints = (own[0].float() - states).square().mean() / states.var()
    return spans / _BATCH + 5 * hints

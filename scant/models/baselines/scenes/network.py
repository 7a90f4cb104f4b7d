"""A Hugging Face encoder with a small head, on a GPU where there is one."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

from scant.models.baselines.scenes.neural import EncoderInput, NeuralSettings
from scant.models.decoding import Doubles
from scant.models.encoders import load_encoder, quietly
from scant.models.optimiser import DEVICE

HEAD_FILE = "head.safetensors"
Encoded = dict[str, list[int]]


class Head(nn.Module):
    """One linear layer, with a GELU layer before it where counts join the encoder's output."""

    centre: Tensor
    spread: Tensor

    def __init__(self, width: int, counts: int, outputs: int) -> None:
        super().__init__()
        self.register_buffer("centre", torch.zeros(counts))
        self.register_buffer("spread", torch.ones(counts))
        self.dropout = nn.Dropout(0.1)
        self.hidden = nn.Sequential(nn.Linear(width + counts, width), nn.GELU()) if counts else nn.Identity()
        self.output = nn.Linear(width, outputs)

    def standardise(self, counts: Tensor) -> None:
        self.centre.copy_(counts.mean(0))
        spread = (counts - counts.mean(0)).square().mean(0).sqrt()
        self.spread.copy_(spread.where(spread > 1e-6, 1))

    def forward(self, pooled: Tensor, counts: Tensor) -> Tensor:
        joined = torch.cat([self.dropout(pooled), (counts - self.centre) / self.spread], dim=1)
        logits: Tensor = self.output(self.hidden(joined))
        return logits


class EncoderClassifier(nn.Module):
    def __init__(self, source: str, settings: NeuralSettings, counts: int, outputs: int) -> None:
        super().__init__()
        self.tokenizer, self.encoder = load_encoder(source)
        self.head = Head(self.encoder.config.hidden_size, counts, outputs)
        positions = getattr(self.encoder.config, "max_position_embeddings", settings.max_length)
        self.max_length = min(settings.max_length, self.tokenizer.model_max_length, positions)
        self.batch_size = settings.batch_size
        self.precision: torch.dtype = getattr(torch, settings.precision)
        self.device = DEVICE
        self.to(self.device)

    @classmethod
    def load(cls, folder: Path, settings: NeuralSettings, outputs: int) -> "EncoderClassifier":
        head = load_file(folder / HEAD_FILE)
        network = cls(str(folder), settings, len(head["centre"]), outputs)
        network.head.load_state_dict(head)
        if not all(weights.isfinite().all() for weights in network.state_dict().values()):
            raise ValueError(f"{folder.name} has a weight that is not a finite number")
        return network.finished()

    def save(self, folder: Path) -> None:
        with quietly():
            self.encoder.save_pretrained(folder)
            self.tokenizer.save_pretrained(folder)
        save_file(self.head.state_dict(), folder / HEAD_FILE)

    def finished(self) -> "EncoderClassifier":
        """Only training needs the encoder's weights in full precision."""
        self.zero_grad()
        self.encoder.to(self.precision)
        return self.eval()

    def encode(self, item: EncoderInput) -> Encoded:
        if not (item.before or item.after):
            texts = [item.sentence]
        else:
            before, after = self._nearest(item)
            texts = [item.sentence, f"{before} {after}"] if item.sentence else [before, after]
        return dict(self.tokenizer(*texts, truncation=True, max_length=self.max_length))

    def _nearest(self, item: EncoderInput) -> tuple[str, str]:
        """As much of each side as fits. The tokenizer would cut both at the end, and lose the gap itself."""
        sentence, before, after = self.tokenizer(
            [item.sentence, item.before, item.after],
            add_special_tokens=False,
            return_offsets_mapping=True,
            verbose=False,
        )["offset_mapping"]
        room = self.max_length - self.tokenizer.num_special_tokens_to_add(pair=True)
        room -= min(len(sentence), room // 2)
        kept = min(len(before), max(room // 2, room - len(after)))
        after = after[: room - kept]
        return item.before[before[-kept][0] :] if kept else "", item.after[: after[-1][1]] if after else ""

    def batches(self, items: Sequence[EncoderInput], pool: int) -> Iterator[tuple[list[int], Any]]:
        """Positions in `items`, with their tokens. Each `pool` of batches is sorted, to pad less."""
        for start in range(0, len(items), pool * self.batch_size):
            numbers = range(len(items))[start : start + pool * self.batch_size]
            encoded = {number: self.encode(items[number]) for number in numbers}
            by_length = sorted(numbers, key=lambda number: len(encoded[number]["input_ids"]))
            batches = [by_length[at : at + self.batch_size] for at in range(0, len(numbers), self.batch_size)]
            for index in torch.randperm(len(batches)).tolist() if self.training else range(len(batches)):
                tokens = self.tokenizer.pad(
                    [encoded[number] for number in batches[index]], return_tensors="pt"
                )
                yield batches[index], tokens.to(self.device)

    def forward(self, tokens: Any, items: Sequence[EncoderInput]) -> Tensor:
        with torch.autocast(self.device.type, torch.bfloat16, enabled=self.precision == torch.bfloat16):
            encoded = self.encoder(**tokens)
        # DistilBERT and ELECTRA have no pooler.
        pooled = encoded.get("pooler_output", encoded.last_hidden_state[:, 0])
        logits: Tensor = self.head(pooled.float(), self.counts(items))
        return logits

    def counts(self, items: Sequence[EncoderInput]) -> Tensor:
        return torch.tensor([item.counts for item in items], dtype=torch.float32, device=self.device)

    def logits(self, items: Sequence[EncoderInput]) -> Tensor:
        """A row for each item, without dropout or gradients."""
        self.eval()
        logits = torch.empty(len(items), self.head.output.out_features, device=self.device)
        with torch.no_grad():
            for numbers, tokens in self.batches(items, pool=256):
                logits[numbers] = self(tokens, [items[number] for number in numbers])
        return logits

    def probabilities(self, items: Sequence[EncoderInput]) -> Doubles:
        return np.asarray(self.logits(items).sigmoid().cpu(), dtype=np.float64)

"""Pretrained encoders, from the Hugging Face hub or from a folder."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch
import transformers
from huggingface_hub import constants
from safetensors import SafetensorError
from transformers import AutoConfig, AutoModel, AutoTokenizer

from scant.errors import ScantError
from scant.models.wordpieces import Vocabulary


def load_encoder(source: str, revision: str | None = None, layers: int | None = None) -> tuple[Any, Any]:
    """The tokenizer and the encoder: at a `revision`, and with only its first `layers`, if given."""
    constants.HF_HUB_DISABLE_TELEMETRY = True  # the user's program may have loaded it before scant
    # Or transformers would ask a service to convert old weights, and to open a pull request with them.
    os.environ["DISABLE_SAFETENSORS_CONVERSION"] = "1"
    try:
        with quietly():
            where: dict[str, Any] = {"revision": revision, "trust_remote_code": False}
            config = AutoConfig.from_pretrained(source, **where)
            if layers:
                config.num_hidden_layers = min(layers, config.num_hidden_layers)
            encoder = AutoModel.from_pretrained(source, config=config, dtype=torch.float32, **where)
            tokenizer = AutoTokenizer.from_pretrained(source, **where)
    except (OSError, ValueError, SafetensorError) as error:
        cause = str(error).partition("\n")[0]
        raise ScantError(
            f"cannot load the encoder {source} ({cause}); give a name on the Hugging Face hub, or a folder"
        ) from None
    if encoder.config.is_encoder_decoder or tokenizer.cls_token is None:
        raise ScantError(f"{source} is not an encoder with a [CLS] token; choose one like BERT or RoBERTa")
    if len(tokenizer) <= len(tokenizer.all_special_ids):  # transformers makes up an empty one
        raise ScantError(f"{source} has no tokenizer; save it in the same folder as the encoder")
    tokenizer.backend_tokenizer.no_padding()  # some are saved with these on
    tokenizer.backend_tokenizer.no_truncation()
    return tokenizer, encoder


def vocabulary_of(tokenizer: Any) -> Vocabulary:
    return Vocabulary(tokenizer.backend_tokenizer, tokenizer.sep_token_id)


def widest_window(encoder: Any) -> int:
    """The most pieces that it reads at once. RoBERTa keeps two of its positions for itself."""
    return int(encoder.config.max_position_embeddings) - 2


@contextmanager
def quietly() -> Iterator[None]:
    """transformers draws bars, and lists the pre-training heads that we leave behind on purpose."""
    logging: Any = transformers.logging
    verbosity, bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        if bars:
            logging.enable_progress_bar()

"""An encoder that trains in a moment, so that no test downloads one."""

import string

import pytest

SIZES = {"hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 2, "num_attention_heads": 2}


def write_tiny_encoder(folder, words=()):
    """A BERT with random weights. It knows the given words, and spells out any others."""
    pytest.importorskip("transformers", reason="run `pip install '.[bert]'`")
    import torch
    from transformers import BertConfig, BertModel, BertTokenizer

    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *words, *string.ascii_letters, *".,!?"]
    pieces += [f"##{letter}" for letter in string.ascii_lowercase]
    vocabulary = {piece: number for number, piece in enumerate(dict.fromkeys(pieces))}
    torch.manual_seed(0)
    config = BertConfig(
        vocab_size=len(vocabulary), max_position_embeddings=64, initializer_range=0.1, **SIZES
    )
    BertModel(config).save_pretrained(folder)
    tokenizer = BertTokenizer(vocab=vocabulary, do_lower_case=False)
    tokenizer.backend_tokenizer.enable_truncation(4)  # as some published ones are saved
    tokenizer.save_pretrained(folder)
    return str(folder)

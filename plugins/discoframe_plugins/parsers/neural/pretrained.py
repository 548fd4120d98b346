"""A Hugging Face encoder, of which only a low-rank adapter is trained and saved."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import torch
from numpy.typing import NDArray
from tokenizers import Tokenizer
from torch import Tensor, nn

import discoframe as df
from discoframe_plugins.huggingface import hub
from discoframe_plugins.huggingface.adapters import add_adapters
from discoframe_plugins.huggingface.backbone import Backbone
from discoframe_plugins.huggingface.hardware import CPU, has_bfloat16, round_fixed_weights
from discoframe_plugins.parsers.neural.words import NEW_LINE, Words, spelled

_MOST_PIECES = 6
"""Of one word."""


class Pieces:
    """Turns windows into the inputs of `PretrainedEncoder`."""

    def __init__(self, tokenizer: Tokenizer, limit: int, padding: int) -> None:
        self._limit, self._padding = limit, padding
        tokenizer.no_padding()
        self._of = lru_cache(2**16)(lambda word: tokenizer.encode(word, add_special_tokens=False).ids)
        special = tokenizer.encode("").ids
        self._first, self._last = special[:-1], special[-1:]

    def __call__(self, windows: Sequence[Words]) -> list[NDArray[np.int64]]:
        rows = [self._row(words) for words in windows]
        ids = np.full((len(rows), max(len(pieces) for pieces, _ in rows)), self._padding)
        present = np.zeros_like(ids)
        firsts, gaps = np.zeros((2, len(rows), max(map(len, windows))), np.int64)
        for row, (words, (pieces, positions)) in enumerate(zip(windows, rows, strict=True)):
            ids[row, : len(pieces)], present[row, : len(pieces)] = pieces, 1
            firsts[row, : len(words)], gaps[row, : len(words)] = positions, words.gaps
        return [ids, present, firsts, gaps]

    def _row(self, words: Words) -> tuple[list[int], list[int]]:
        """The pieces, and the position of each word's first. Long words are shortened until all fit."""
        for most in range(_MOST_PIECES, 0, -1):
            pieces = list(self._first)
            firsts: list[int] = []
            for word, gap in zip(spelled(words), words.gaps.tolist(), strict=True):
                if gap == NEW_LINE and firsts and most > 1:
                    pieces += self._last
                firsts.append(len(pieces))
                pieces += self._of(word)[:most] or [self._padding]
            if len(pieces) < self._limit:
                return pieces + self._last, firsts
        raise df.DiscoFrameError(f"the encoder reads only {self._limit} tokens at once. Choose another.")


class PretrainedEncoder(nn.Module):  # type: ignore[misc]
    """A word's vector is that of its first piece, mixed with its neighbours' and with the sentence breaks."""

    def __init__(self, model: str, width: int, layers: int | None, fixed_layers: int, rank: int) -> None:
        super().__init__()
        backbone = Backbone.load(hub.find(model), CPU)
        self.width, self.body = width, backbone.network
        config = self.body.config
        # RoBERTa's family starts its positions at 2.
        limit = getattr(config, "max_position_embeddings", 514) - 2
        self.inputs = Pieces(Tokenizer.from_str(backbone.sequencer.description), limit, config.pad_token_id or 0)

        del backbone.layers[layers or len(backbone.layers) :]
        add_adapters(self.body, backbone.layers_from(fixed_layers), rank)

        self.dropout = nn.Dropout(0.1)
        self.narrow = nn.Linear(backbone.width, width)
        self.gap = nn.Embedding(NEW_LINE + 1, width)
        self.neighbours = nn.Linear(3 * width, width)
        self.norm = nn.LayerNorm(width)
        nn.init.normal_(self.gap.weight, std=0.1)

    def train(self, mode: bool = True) -> "PretrainedEncoder":
        """The body has no dropout, which would take a fifth of the time."""
        super().train(mode)
        self.body.eval()
        return self

    def speed_up(self, device: torch.device) -> None:
        if has_bfloat16(device):
            round_fixed_weights(self.body)

    def forward(self, ids: Tensor, present: Tensor, firsts: Tensor, gaps: Tensor) -> Tensor:
        pieces = self.body(input_ids=ids, attention_mask=present)[0].float()
        words = pieces.gather(1, firsts[..., None].expand(-1, -1, pieces.shape[2]))
        words = (self.narrow(self.dropout(words)) + self.gap(gaps)) * (firsts > 0)[..., None]
        padded = nn.functional.pad(words, (0, 0, 1, 1))
        around = torch.cat([padded[:, :-2], words, padded[:, 2:]], 2)
        return self.norm(words + nn.functional.gelu(self.neighbours(around)))


def word_vectors(model: str, words: list[str], most: int, width: int) -> tuple[list[str], NDArray[np.float32]]:
    """The words, followed by others that the model knows whole, and the main components of their embeddings."""
    backbone = Backbone.load(hub.find(model), CPU)
    tokenizer = Tokenizer.from_str(backbone.sequencer.description)
    tokenizer.no_padding()
    pieces = (tokenizer.decode([number]).strip().lower() for number in range(tokenizer.get_vocab_size()))
    words = list(dict.fromkeys([*words, *filter(str.isalpha, pieces)]))[:most]
    table = backbone.network.get_input_embeddings().weight.detach().numpy()
    encoded = tokenizer.encode_batch([" " + word for word in words], add_special_tokens=False)
    vectors = np.stack([table[each.ids].mean(0) if each.ids else table.mean(0) for each in encoded])
    vectors -= vectors.mean(0)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-6
    vectors = vectors @ np.linalg.eigh(vectors.T @ vectors)[1][:, ::-1][:, :width]
    vectors[0] = 0
    return words, vectors / vectors.std()

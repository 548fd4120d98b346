"""A second task for a small network that has little text to learn from: guessing words that are hidden from it."""

import torch
from torch import Tensor, nn

from discoframe_plugins.parsers.neural.vocabulary import FIRST_WORD, IDENTITY, Vocabulary

_HIDDEN_WORDS, _HIDDEN_FEATURES = 0.15, 0.2
_GUESSED = 1000
"""So many of the commonest words are told apart, and all others count as one."""
_WEIGHT = 0.4


class WordGuesser(nn.Module):  # type: ignore[misc]
    def __init__(self, vocabulary: Vocabulary, width: int) -> None:
        super().__init__()
        self._hidden = vocabulary.size - 1
        self.guess = nn.Linear(width, _GUESSED)

    def disguised(self, fixed: Tensor, features: Tensor) -> tuple[list[Tensor], Tensor]:
        """The inputs with some words and some single features hidden, and the hidden words, with -1 elsewhere.

        What stands between the words is never hidden.
        """
        words = features[..., IDENTITY] - FIRST_WORD
        whole = (torch.rand(words.shape, device=words.device) < _HIDDEN_WORDS) & (words >= 0)
        hidden = (torch.rand(features.shape, device=words.device) < _HIDDEN_FEATURES) | whole[..., None]
        hidden[..., 0] = False
        inputs = [fixed * ~hidden[..., IDENTITY, None], features.masked_fill(hidden, self._hidden)]
        return inputs, (words * (words < _GUESSED)).masked_fill(~whole, -1)

    def forward(self, vectors: Tensor, answers: Tensor) -> Tensor:
        asked = answers >= 0
        return nn.functional.cross_entropy(self.guess(vectors[asked]), answers[asked], reduction="sum") * _WEIGHT

"""The parser's own encoder, which is small enough to ship and to run without PyTorch."""

import torch
from torch import Tensor, nn

from discoframe_plugins.parsers.neural.vocabulary import IDENTITY, Vocabulary

_UNKNOWN_WORDS = 0.04
"""In training, this share of words lose their identity, so that the network copes with those it never met."""


class SmallEncoder(nn.Module):  # type: ignore[misc]
    """Word vectors, a convolution and bidirectional LSTMs."""

    def __init__(self, vocabulary: Vocabulary, width: int, layers: int) -> None:
        super().__init__()
        self.inputs, self.width = vocabulary, width
        narrow = width * 3 // 4
        self.fixed = nn.Linear(vocabulary.vectors.shape[1], narrow)
        self.features = nn.Embedding(vocabulary.size, narrow)
        self.neighbours = nn.Linear(3 * narrow, width)
        self.recurrent = nn.ModuleList(
            nn.LSTM(width, width // 2, batch_first=True, bidirectional=True) for _ in range(layers)
        )
        self.norms = nn.ModuleList(nn.LayerNorm(width) for _ in range(layers + 1))
        # A network with affixes is one that learns from little text, which it would soon know by heart.
        self.dropout = nn.Dropout(0.25 if vocabulary.affixes else 0.1)
        self.word_dropout = nn.Dropout(0.2) if vocabulary.affixes else nn.Identity()
        nn.init.normal_(self.features.weight, std=0.1)

    def forward(self, fixed: Tensor, features: Tensor) -> Tensor:
        identity = self.fixed(fixed) + self.features(features[..., IDENTITY])
        if self.training:
            identity = identity * (torch.rand_like(identity[..., :1]) > _UNKNOWN_WORDS)
        others = [column for column in range(self.inputs.columns) if column != IDENTITY]
        words = self.word_dropout(identity + sum(self.features(features[..., column]) for column in others))
        padded = nn.functional.pad(words, (0, 0, 1, 1))
        vectors = self.norms[0](torch.relu(self.neighbours(torch.cat([padded[:, :-2], words, padded[:, 2:]], 2))))
        for layer, norm in zip(self.recurrent, self.norms[1:], strict=True):
            # An LSTM's output starts out much smaller than its normalised input.
            vectors = norm(vectors + 3 * layer(self.dropout(vectors))[0])
        return vectors

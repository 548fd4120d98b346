"""The part of the network that is the same on every encoder: from word vectors to relations."""

import torch
from torch import Tensor, nn

from discoframe_plugins.parsers.neural.inventory import CUE, UNIT
from discoframe_plugins.parsers.neural.words import NEW_SENTENCE, WINDOW

CUE_PRIOR = -5.0
"""Added to the logit that a word is part of a cue, since few are."""

_POINTERS = CUE + 1
_WORD_STEPS = (1, 2, 3, 4, 5, 7, 10, 14, 20, 28, 40, 60)
"""Distances in words are told apart more finely near the opening."""
_FARTHEST_UNIT, _FARTHEST_SENTENCE = 7, 3
_DISTANCES = (2 * len(_WORD_STEPS) + 1, 2 * _FARTHEST_UNIT + 1, 2 * _FARTHEST_SENTENCE + 1)


class Linker(nn.Module):  # type: ignore[misc]
    """For each opening, it points to the edges of both spans and to the cue, and then names the sense.

    A pointer's score for a word adds how well their vectors match to a score for their distance, which is counted in
    words, in discourse units and in sentences. The sense is read from the spans as the pointers weigh them.
    """

    def __init__(self, width: int, senses: int) -> None:
        super().__init__()
        self.key_width = width // 6
        self.group = nn.Embedding(UNIT, width)
        self.opening = nn.Linear(width, width)
        self.query = nn.Linear(width, _POINTERS * (self.key_width + sum(_DISTANCES)))
        self.key = nn.Linear(width, _POINTERS * self.key_width)
        self.mix = nn.Linear(3 * width, width)
        self.dropout = nn.Dropout(0.1)
        self.sense = nn.Linear(width, max(senses, 1))
        self.phrasal = nn.Linear(width, 1)
        nn.init.normal_(self.group.weight, std=0.5)
        offsets = torch.arange(-WINDOW, WINDOW + 1)
        steps = torch.bucketize(offsets.abs(), torch.tensor(_WORD_STEPS), right=True)
        self.register_buffer("buckets", steps * offsets.sign() + len(_WORD_STEPS), persistent=False)

    def forward(self, vectors: Tensor, opens: Tensor, gaps: Tensor, openings: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The logits of one window's pointers, senses and types. The shapes are those of `Reading`."""
        at = openings[:, 0]
        opening = torch.relu(self.opening(vectors[at]) + self.group(openings[:, 1]))
        queries = self.query(opening).reshape(-1, _POINTERS, self.key_width + sum(_DISTANCES))
        query, *by_distance = queries.split([self.key_width, *_DISTANCES], 2)
        keys = self.key(vectors).reshape(-1, _POINTERS, self.key_width).permute(1, 2, 0)
        pointers = (query.transpose(0, 1) @ keys).transpose(0, 1) * self.key_width**-0.5

        counts = [(gaps >= 0), opens[:, UNIT] > 0.5, gaps >= NEW_SENTENCE]
        words, units, sentences = (total[None] - total[at][:, None] for total in (c.long().cumsum(0) for c in counts))
        distances = [
            self.buckets[words + WINDOW],
            units.clamp(-_FARTHEST_UNIT, _FARTHEST_UNIT) + _FARTHEST_UNIT,
            sentences.clamp(-_FARTHEST_SENTENCE, _FARTHEST_SENTENCE) + _FARTHEST_SENTENCE,
        ]
        for scores, distance in zip(by_distance, distances, strict=True):
            pointers = pointers + scores.gather(2, distance[:, None].expand(-1, _POINTERS, -1))

        edges = pointers[:, :CUE].detach().softmax(2)
        passed = edges.cumsum(2)
        inside = passed[:, 0::2] * (1 - passed[:, 1::2] + edges[:, 1::2]) + 1e-6
        spans = (inside / inside.sum(2, keepdim=True)) @ vectors
        mixed = self.dropout(torch.relu(self.mix(torch.cat([opening, spans.flatten(1)], 1))))
        return pointers, self.sense(mixed), self.phrasal(mixed)[:, 0]

    def add_senses(self, total: int) -> None:
        """Make room for senses that the network has not met. They start out unlikely."""
        known, wider = self.sense, nn.Linear(self.sense.in_features, max(total, 1))
        with torch.no_grad():
            wider.bias.fill_(-2)
            wider.weight[: known.out_features], wider.bias[: known.out_features] = known.weight, known.bias
        self.sense = wider


class Network(nn.Module):  # type: ignore[misc]
    """An encoder, which gives a vector for each word of a batch of windows, with the heads on top."""

    def __init__(self, encoder: nn.Module, senses: int) -> None:
        super().__init__()
        self.encoder = encoder
        self.opens = nn.Linear(encoder.width, UNIT + 1)
        self.linker = Linker(encoder.width, senses)
        nn.init.constant_(self.opens.bias, -3)
        nn.init.zeros_(self.opens.weight)

    def forward(self, *inputs: Tensor) -> tuple[Tensor, Tensor]:
        """Each word's vector, and the logits of what it opens."""
        vectors = self.encoder(*inputs)
        return vectors, self.opens(vectors)


class Reader(nn.Module):  # type: ignore[misc]
    """The first step of parsing one window: its vectors, and the probabilities of what its words open."""

    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network

    def forward(self, *inputs: Tensor) -> tuple[Tensor, Tensor]:
        vectors, opens = self.network(*inputs)
        return vectors[0], opens[0].sigmoid()


class Pointer(nn.Module):  # type: ignore[misc]
    """The second step: the probabilities of the spans, cue, sense and type of each likely opening."""

    def __init__(self, network: Network) -> None:
        super().__init__()
        self.linker = network.linker

    def forward(self, vectors: Tensor, opens: Tensor, gaps: Tensor, openings: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        pointers, senses, phrasal = self.linker(vectors, opens, gaps, openings)
        pointers = torch.cat([pointers[:, :CUE].softmax(2), (pointers[:, CUE:] + CUE_PRIOR).sigmoid()], 1)
        return pointers, senses.softmax(1), phrasal.sigmoid()

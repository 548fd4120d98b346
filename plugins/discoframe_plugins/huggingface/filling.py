"""What a masked language model makes of a gap: its vectors there, and how likely it finds each token."""

from collections.abc import Sequence
from copy import copy
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from discoframe_plugins.huggingface.backbone import Backbone
from discoframe_plugins.huggingface.gaps import Gapped

PLACES = 5
"""The gap, the first token of each span, and the mean of each span."""


def gap_vectors(backbone: Backbone, bfloat16: bool, texts: Sequence[Gapped]) -> NDArray[np.float32]:
    """For each text, a vector from each of `PLACES`. Each is the mean over the upper half of the layers."""

    def run(rows: list[int]) -> torch.Tensor:
        inputs = backbone.inputs([texts[row].tokens for row in rows])
        layers = backbone.network(**inputs, output_hidden_states=True).hidden_states[1:]
        at = np.arange(inputs["input_ids"].shape[1])
        left, gap, right, end = np.array([texts[row][1:] for row in rows]).T[..., None]
        places = np.stack(
            [at == gap, at == left, at == right, (left <= at) & (at < gap), (right <= at) & (at < end)], 1
        )
        shares = torch.tensor(
            places / places.sum(2, keepdims=True).clip(1), dtype=torch.float32, device=backbone.device
        )
        upper = layers[len(layers) // 2 :]
        with torch.autocast(backbone.device.type, enabled=False):
            return (shares @ sum(layer.float() for layer in upper)).flatten(1) / len(upper)

    return backbone.in_batches([each.tokens for each in texts], PLACES * backbone.width, bfloat16, run)


def log_probabilities(
    backbone: Backbone, bfloat16: bool, texts: Sequence[Gapped], fillers: Sequence[Sequence[int]]
) -> NDArray[np.float32]:
    """For each text and filler, that of its least likely token. The fillers are as long as the gaps are wide.

    The tokens of a connective go together, so the product of their probabilities would be far too low.
    """
    tokens = torch.tensor(fillers, device=backbone.device)
    masks = torch.arange(tokens.shape[1], device=backbone.device)

    def run(rows: list[int]) -> torch.Tensor:
        gaps = torch.tensor([texts[row].gap for row in rows], device=backbone.device)[:, None] + masks
        logits = _asked_only_at(backbone, gaps)(**backbone.inputs([texts[row].tokens for row in rows])).logits
        return logits.float().log_softmax(2)[:, masks, tokens].amin(2)

    return backbone.in_batches([each.tokens for each in texts], len(fillers), bfloat16, run)


class _AtPositions(torch.nn.Module):  # type: ignore[misc]
    """An encoder that gives its vectors at some positions only."""

    def __init__(self, network: torch.nn.Module, positions: torch.Tensor) -> None:
        super().__init__()
        self._network, self._positions = network, positions

    def forward(self, *inputs: Any, **options: Any) -> Any:
        output = self._network(*inputs, **options)
        output.last_hidden_state = output.last_hidden_state.take_along_dim(self._positions[..., None], 1)
        return output

    def __getattr__(self, name: str) -> Any:
        return super().__getattr__(name) if name.startswith("_") else getattr(self._network, name)


def _asked_only_at(backbone: Backbone, positions: torch.Tensor) -> torch.nn.Module:
    """A view of the language model whose head, which is a third of its work, passes over all other positions."""
    assert backbone.language_model
    view = copy(backbone.language_model)
    view._modules = view._modules | {view.base_model_prefix: _AtPositions(backbone.network, positions)}
    return view

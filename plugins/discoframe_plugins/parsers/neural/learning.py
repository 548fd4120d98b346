"""The training loop."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits as binary_loss

from discoframe_plugins.huggingface.adapters import relative_rate
from discoframe_plugins.parsers.neural.guessing import WordGuesser
from discoframe_plugins.parsers.neural.heads import CUE_PRIOR, Network
from discoframe_plugins.parsers.neural.inventory import CUE, UNIT, WORDING
from discoframe_plugins.parsers.neural.targets import Reading
from discoframe_plugins.parsers.neural.vocabulary import Vocabulary

_WARM_UP = 0.04
_POINTER_WEIGHT, _UNIT_WEIGHT, _VECTOR_WEIGHT = 0.5, 0.5, 0.7
_WORDS_PER_RELATION = 16
"""It brings the loss near 1, where the gradient's limit is set."""


def learn(
    network: Network,
    passes: Sequence[Sequence[Reading]],
    rates: tuple[float, float],
    batch_words: int,
    random: np.random.Generator,
    progress: Callable[[int, int, str], None],
) -> None:
    """AdamW, at a rate that rises to the first of `rates` and then falls in a straight line to the second."""
    rate, last_rate = rates
    batches = [batch for targets in passes for batch in _batches(targets, batch_words, random)]
    trained = {name: weight for name, weight in network.named_parameters() if weight.requires_grad}
    taught = next((target.vectors for batch in batches for target in batch if target.vectors is not None), None)
    to_teacher = torch.nn.Linear(network.encoder.width, 1 if taught is None else taught.shape[1])
    inputs = network.encoder.inputs
    guesser = WordGuesser(inputs, network.encoder.width) if isinstance(inputs, Vocabulary) and inputs.affixes else None
    helpers = torch.nn.ModuleList([to_teacher, guesser]).to(network.opens.weight.device)
    trained |= dict(helpers.named_parameters("helpers"))
    groups = [{"params": [weight], "lr": rate * relative_rate(name)} for name, weight in trained.items()]
    optimiser = torch.optim.AdamW(groups, betas=(0.9, 0.98), weight_decay=0.02, fused=True)
    steps = max(len(batches), 1)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min((step + 1) / (_WARM_UP * steps + 1), 1 - step / steps * (1 - last_rate / rate))
    )
    network.train()
    for step, batch in enumerate(batches, 1):
        (_loss(network, batch, to_teacher, guesser) * _WORDS_PER_RELATION / batch_words).backward()
        torch.nn.utils.clip_grad_norm_(trained.values(), 2.0)
        optimiser.step()
        optimiser.zero_grad()
        schedule.step()
        progress(step, steps, "steps")
    network.eval()


def _batches(targets: Sequence[Reading], words: int, random: np.random.Generator) -> Iterator[list[Reading]]:
    """Windows of about one length go together, so that little is padding."""
    lengths = np.array([len(target.words) for target in targets]) * random.uniform(0.95, 1.05, len(targets))
    batches: list[list[Reading]] = []
    size = words
    for index in lengths.argsort():
        if size + lengths[index] / 2 > words:
            batches.append([])
            size = 0
        batches[-1].append(targets[index])
        size += len(targets[index].words)
    return (batches[index] for index in random.permutation(len(batches)))


def _loss(
    network: Network, batch: Sequence[Reading], to_teacher: torch.nn.Module, guesser: WordGuesser | None
) -> Tensor:
    device = network.opens.weight.device

    def tensor(array: np.ndarray) -> Tensor:
        values = torch.from_numpy(array).to(device)
        return values.float() if values.is_floating_point() else values

    inputs = list(map(tensor, network.encoder.inputs([target.words for target in batch])))
    if guesser:
        inputs, hidden_words = guesser.disguised(*inputs)
    all_vectors, all_opens = network(*inputs)
    weights = torch.tensor([1.0] * UNIT + [_UNIT_WEIGHT], device=device)
    losses = [guesser(all_vectors, hidden_words)] if guesser else []
    for target, padded_vectors, padded_opens in zip(batch, all_vectors.unbind(), all_opens.unbind(), strict=True):
        vectors, opens, wanted = (
            padded_vectors[: len(target.words)],
            padded_opens[: len(target.words)],
            tensor(target.opens),
        )
        losses.append(binary_loss(opens, wanted.clamp(min=0), weights * (wanted >= 0), reduction="sum"))
        if target.vectors is not None:
            losses.append((to_teacher(vectors) - tensor(target.vectors)).square().mean(1).sum() * _VECTOR_WEIGHT)
        if not len(target.openings):
            continue
        openings, pointed = tensor(target.openings), tensor(target.pointers)
        pointers, senses, phrasal = network.linker(vectors, opens.sigmoid(), tensor(target.words.gaps), openings)
        each = (
            -(pointers[:, :CUE].log_softmax(2) * pointed[:, :CUE]).sum((1, 2)) * _POINTER_WEIGHT
            + binary_loss(pointers[:, CUE] + CUE_PRIOR, pointed[:, CUE], reduction="none").sum(1) * _POINTER_WEIGHT
            - (senses.log_softmax(1) * tensor(target.senses)).sum(1)
            + binary_loss(phrasal, tensor(target.phrasal), reduction="none") * (openings[:, 1] == WORDING)
        )
        # A relation that a teacher is unsure of counts for less.
        losses.append(each @ wanted[openings[:, 0], openings[:, 1]])
    return torch.stack(losses).sum()

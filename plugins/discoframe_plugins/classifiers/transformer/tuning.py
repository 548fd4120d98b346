"""The training loop. Each step depends only on the seed and its number, so a resumed training is the same training."""

import math
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import torch
from attrs import asdict, define, evolve, field
from numpy.typing import NDArray
from torch.nn.functional import cross_entropy, linear

import discoframe as df
from discoframe_plugins.classifiers.calibration import fit_scale, softmax
from discoframe_plugins.classifiers.transformer import checkpoints
from discoframe_plugins.classifiers.transformer.examples import NO_CUE, Tokenised, divided
from discoframe_plugins.classifiers.transformer.fitted import FineTuned, pooling, scores_of
from discoframe_plugins.classifiers.transformer.options import Options
from discoframe_plugins.huggingface import hub
from discoframe_plugins.huggingface.adapters import add_adapters, merge_adapters, relative_rate
from discoframe_plugins.huggingface.backbone import Backbone
from discoframe_plugins.huggingface.hardware import best_device, has_bfloat16, seeded
from discoframe_plugins.huggingface.sequences import lengths_of, shuffled_batches

_VERSION = 3
"""Raise it when the same data and options would train another model, so that old checkpoints are passed over."""

_WARM_UP = 0.06
_DECAY = 0.01
_ADAPTER_RATE = 1e-3
_HEAD_RATE = 10
"""The head starts from nothing, so it learns this many times as fast as the encoder."""


def fine_tune(options: Options, data: df.Training[Sequence[df.View]]) -> FineTuned:
    device, start = best_device(options.gpu), data.start
    backbone = Backbone.restore(start.export(), device) if start else Backbone.load(hub.find(options.model), device)
    train, held = divided(data, backbone, options)
    size = len(data.labels)
    # After the labels' rows come those of the connectives, which only training uses.
    rows = size + (train.cues.max() + 1 if options.cue_weight else 0)
    head = np.random.default_rng(data.seed).normal(0, 0.02, (rows, backbone.width + 1)).astype(np.float32)
    for row, label in enumerate(data.labels):
        if start and label in start.labels:
            head[row] = start.head[start.labels.index(label)]
    if options.rank:
        with seeded([data.seed, 0]):
            add_adapters(backbone.network, backbone.layers_from(options.fixed_layers or 0), options.rank)
    elif options.fixed_layers is not None:
        backbone.fix(options.fixed_layers)
    # A first stage's checkpoint must serve whatever comes after it.
    stage = evolve(options, epochs=(start and options.later_epochs) or options.epochs, later_epochs=None)
    tuner = _Tuner(stage, backbone, head, size, train, held, data.seed)
    tuner.run(data.progress)
    merge_adapters(backbone.network)
    backbone.network.requires_grad_(True)
    return FineTuned(options, backbone, data.labels, tuner.label_head(), tuner.progress.scale, tuner.progress.losses)


@define
class _Progress:
    step: int = 0
    losses: list[float] = field(factory=list)
    scale: float = 1.0
    """The calibration of the best epoch."""
    finished: bool = False


class _Tuner:
    """AdamW, with a rate that rises and then falls in straight lines."""

    def __init__(
        self,
        options: Options,
        backbone: Backbone,
        head: NDArray[np.float32],
        size: int,
        train: Tokenised,
        held: Tokenised,
        seed: int,
    ) -> None:
        self.options, self.backbone, self.size, self.train, self.held, self.seed = (
            options,
            backbone,
            size,
            train,
            held,
            seed,
        )
        self.bfloat16 = options.precision == "bfloat16" or (
            options.precision != "float32" and has_bfloat16(backbone.device)
        )
        usual_rate = _ADAPTER_RATE if options.rank else min(2.5e-5 * (768 / backbone.width) ** 2, 5e-4)
        self.rate = usual_rate if options.rate is None else options.rate
        self.per_epoch = math.ceil(len(train) / options.batch)
        self.total = self.per_epoch * options.epochs
        self.step_weight = train.weights.mean() * min(options.batch, len(train))
        self.head = torch.tensor(head, device=backbone.device, requires_grad=True)
        encoder = {name: each for name, each in backbone.network.named_parameters("encoder") if each.requires_grad}
        self.parameters = {**encoder, "head": self.head}
        groups = [
            *(
                {"params": [each], "weight_decay": _DECAY * (each.ndim > 1), "speed": relative_rate(name)}
                for name, each in encoder.items()
            ),
            {"params": [self.head], "speed": 1 if options.rank else _HEAD_RATE},
        ]
        self.optimiser = torch.optim.AdamW(groups, weight_decay=0.0, fused=True)
        self.progress = _Progress()
        self.best: dict[str, torch.Tensor] = {}
        self.path = None if options.checkpoint is None else self._path()

    def run(self, report: Callable[[int, int, str], None]) -> None:
        """Train, and leave the best epoch's weights in the network."""
        self._resume()
        saved = time.monotonic()
        lengths = lengths_of(self.train.sequences)
        while not self.progress.finished:
            epoch, done = divmod(self.progress.step, self.per_epoch)
            self.backbone.network.train()
            for rows in shuffled_batches(lengths, self.options.batch, np.random.default_rng([self.seed, epoch]))[done:]:
                report(self.progress.step, self.total, "steps")
                self._step(self.train.take(rows))
                if self.progress.step % self.per_epoch == 0:
                    self._end_epoch(epoch + 1)
                if self.progress.finished or time.monotonic() - saved >= (self.options.checkpoint or 0):
                    self._save()
                    saved = time.monotonic()
        report(self.total, self.total, "steps")

    def label_head(self) -> NDArray[np.float32]:
        return np.array(self.head.detach()[: self.size].cpu().numpy())

    def _step(self, batch: Tokenised) -> None:
        step, total, device = self.progress.step, self.total, self.backbone.device
        rising = math.ceil(_WARM_UP * total)
        for group in self.optimiser.param_groups:
            group["lr"] = self.rate * group["speed"] * min((step + 1) / rising, (total - step) / (total - rising + 1))
        with seeded([self.seed, step, 1], device):
            vectors = self.backbone.pooled(batch.sequences, self.bfloat16, pooling(self.options))
        scores = linear(vectors, self.head[:, :-1], self.head[:, -1])
        losses = cross_entropy(scores[:, : self.size], torch.tensor(batch.labels, device=device), reduction="none")
        if len(self.head) > self.size:
            cues = torch.tensor(batch.cues, device=device)
            cue_losses = cross_entropy(scores[:, self.size :], cues, ignore_index=NO_CUE, reduction="none")
            losses = losses + self.options.cue_weight * cue_losses
        (losses @ torch.tensor(batch.weights / self.step_weight, dtype=torch.float32, device=device)).backward()
        if not torch.nn.utils.clip_grad_norm_(self.parameters.values(), 1.0).isfinite():
            raise df.DiscoFrameError(f"fine-tuning diverged at step {step + 1}. Choose a rate below {self.rate:g}.")
        self.optimiser.step()
        self.optimiser.zero_grad()
        self.progress.step += 1

    def _end_epoch(self, epoch: int) -> None:
        progress, held = self.progress, self.held
        self.backbone.network.eval()
        progress.finished = epoch == self.options.epochs
        if not len(held):
            return
        scores = scores_of(
            self.backbone.vectors(held.sequences, self.bfloat16, pooling(self.options)), self.label_head()
        )
        # Calibration counts pairs, so each is repeated or passed over as its weight says.
        drawn = np.searchsorted(held.weights.cumsum(), (np.arange(len(held)) + 0.5) * held.weights.mean())
        scale = fit_scale(scores[drawn], held.labels[drawn])
        # The raw loss rises with a network's confidence while its answers still improve. The calibrated one does not.
        likelihoods = softmax(scale * scores)[np.arange(len(held)), held.labels]
        progress.losses.append(float(np.average(-np.log(likelihoods.clip(1e-12)), weights=held.weights)))
        stale = epoch - 1 - int(np.argmin(progress.losses))
        if not stale:
            progress.scale = scale
            self.best = {name: each.detach().to("cpu", copy=True) for name, each in self.parameters.items()}
        if progress.finished or stale >= self.options.patience:
            progress.finished = True
            self._load(self.best)

    def _path(self) -> Path:
        """The starting weights stand for the model's name, an earlier stage and the head's seed."""
        options = asdict(self.options, filter=lambda field, _: field.name not in ("model", "checkpoint", "gpu"))
        hardware = [self.backbone.device.type, self.bfloat16]
        sizes = [self.size, len(self.train), len(self.held)]
        settings = [_VERSION, options, hardware, sizes, self.seed, self.backbone.export()["config"]]
        weights = (each.detach().cpu().numpy() for each in (*self.backbone.network.parameters(), self.head))
        return checkpoints.path_for(settings, [*weights, *self.train.arrays(), *self.held.arrays()])

    def _save(self) -> None:
        if not self.path:
            return
        parts = {"weights": self.parameters}
        if not self.progress.finished:
            parts |= {"best": self.best} | {str(n): each for n, each in self.optimiser.state_dict()["state"].items()}
        tensors = {f"{part}/{name}": each.detach() for part, named in parts.items() for name, each in named.items()}
        checkpoints.write(self.path, asdict(self.progress), tensors)

    def _resume(self) -> None:
        if not (found := self.path and checkpoints.read(self.path)):
            return
        values, tensors = found
        parts: dict[str, dict[str, torch.Tensor]] = {}
        for key, tensor in tensors.items():
            part, _, name = key.partition("/")
            parts.setdefault(part, {})[name] = tensor
        self.progress, self.best = _Progress(**values), parts.pop("best", {})
        self._load(parts.pop("weights"))
        moments = {int(number): each for number, each in parts.items()}
        self.optimiser.load_state_dict(self.optimiser.state_dict() | {"state": moments})

    def _load(self, weights: dict[str, torch.Tensor]) -> None:
        for name, parameter in self.parameters.items():
            parameter.detach().copy_(weights[name])

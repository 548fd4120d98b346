"""A network in PyTorch: building it, and turning its weights into a state and back."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

import discoframe as df
from discoframe_plugins.huggingface.adapters import merge_adapters
from discoframe_plugins.huggingface.hardware import best_device
from discoframe_plugins.parsers.neural.heads import Network, Pointer, Reader
from discoframe_plugins.parsers.neural.running import Runner, Step

_WEIGHT = "weight."


def build(state: df.State) -> Network:
    """The network that the state describes, with its weights if it has any yet."""
    shape: Mapping[str, Any] = state["shape"]
    if "model" in shape:
        from discoframe_plugins.parsers.neural.pretrained import PretrainedEncoder

        encoder: torch.nn.Module = PretrainedEncoder(**shape)
    else:
        from discoframe_plugins.parsers.neural.small import SmallEncoder
        from discoframe_plugins.parsers.neural.vocabulary import Vocabulary

        encoder = SmallEncoder(Vocabulary.restore(state), **shape)
    network = Network(encoder, len(state["senses"]))
    if any(key.startswith(_WEIGHT) for key in state):
        for name, weight in network.named_parameters():
            if weight.requires_grad:
                weight.data.copy_(torch.tensor(state[_WEIGHT + name]))
    network.eval()
    return network


def weights(network: Network) -> dict[str, Any]:
    """Those that training changes, in half precision."""
    return {
        _WEIGHT + name: weight.detach().cpu().numpy().astype(np.float16)
        for name, weight in network.named_parameters()
        if weight.requires_grad
    }


def for_reading(state: df.State) -> Network:
    """A network on a pretrained encoder, made as fast as it can be. It can no longer learn."""
    network, device = build(state), best_device(gpu=True)
    merge_adapters(network)
    network.encoder.speed_up(device)
    return network.to(device)  # type: ignore[no-any-return]


def torch_runner(network: Network) -> Runner:
    device = network.opens.weight.device

    def step(module: torch.nn.Module) -> Step:
        def run(arrays: Sequence[NDArray[Any]]) -> list[NDArray[Any]]:
            with torch.inference_mode():
                return [each.cpu().numpy() for each in module(*[torch.from_numpy(a).to(device) for a in arrays])]

        return run

    return Runner(network.encoder.inputs, step(Reader(network)), step(Pointer(network)))

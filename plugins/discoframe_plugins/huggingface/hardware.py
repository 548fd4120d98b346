"""Where a network runs, in what precision, and with which random numbers."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from typing import Any

import numpy as np
import torch
from torch.overrides import TorchFunctionMode

CPU = torch.device("cpu")


def best_device(gpu: bool) -> torch.device:
    return (gpu and torch.accelerator.current_accelerator(check_available=True)) or CPU


def has_bfloat16(device: torch.device) -> bool:
    """Whether the hardware computes in it. Emulated, it is slower than float32."""
    if device.type == "cpu":
        return any(map(torch.cpu.get_capabilities().get, ("avx512_bf16", "amx_bf16", "bf16")))
    return device.type == "cuda" and bool(torch.cuda.is_bf16_supported(including_emulation=False))


def round_fixed_weights(network: torch.nn.Module) -> None:
    """Keep the weights that are not trained in bfloat16, so that no batch need cast them."""
    for weight in network.parameters():
        if not weight.requires_grad:
            weight.data = weight.bfloat16()


@contextmanager
def one_thread() -> Iterator[None]:
    """For steps too small to share out. On a busy machine, threads would spend most of their time waiting."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(threads)


@contextmanager
def seeded(seed: Sequence[int], device: torch.device = CPU) -> Iterator[None]:
    """Make initial weights and dropout depend on `seed` alone, and leave the caller's random state as it was."""
    random = np.random.default_rng(seed)
    on_cpu = device.type == "cpu"
    with torch.random.fork_rng([] if on_cpu else [device]), _QuickDropout(random) if on_cpu else nullcontext():
        (torch.default_generator if on_cpu else torch).manual_seed(int(random.integers(2**63)))
        yield


class _QuickDropout(TorchFunctionMode):  # type: ignore[misc]
    """PyTorch's own dropout takes a fifth of a step on the CPU. This one draws four decisions from each number."""

    def __init__(self, random: np.random.Generator) -> None:
        super().__init__()
        self._random = random

    def __torch_function__(
        self, function: Callable[..., Any], _: object, args: Sequence[Any] = (), kwargs: Mapping[str, Any] | None = None
    ) -> Any:
        return (self._dropout if function is torch.nn.functional.dropout else function)(*args, **kwargs or {})

    def _dropout(self, values: torch.Tensor, p: float, training: bool, inplace: bool) -> torch.Tensor:
        if not training or not p:
            return values
        draws = self._random.bit_generator.random_raw(values.numel() // 4 + 1).view(np.uint16)[: values.numel()]
        kept = torch.from_numpy((draws >= round(p * 2**16)).view(np.uint8)).view(values.shape)
        return values * kept.to(values.dtype).mul_(1 / (1 - p))

"""Low-rank adapters (Hu et al. 2022): two thin matrices learn beside each fixed one."""

from torch import Tensor, nn


class _Adapted(nn.Module):  # type: ignore[misc]
    def __init__(self, fixed: nn.Linear, rank: int) -> None:
        super().__init__()
        self.fixed = fixed
        self.down = nn.Linear(fixed.in_features, rank, bias=False)
        self.up = nn.Linear(rank, fixed.out_features, bias=False)
        nn.init.zeros_(self.up.weight)
        self.to(fixed.weight.device)

    def forward(self, values: Tensor) -> Tensor:
        flat = values.flatten(0, -2)
        result = self.fixed(flat)
        down, up = (each.weight.T.to(result.dtype) for each in (self.down, self.up))
        return result.addmm_(flat @ down, up).unflatten(0, values.shape[:-1])

    def merged(self) -> nn.Linear:
        self.fixed.weight.data = self.fixed.weight + self.up.weight.detach() @ self.down.weight.detach()
        return self.fixed


def add_adapters(network: nn.Module, layers: nn.Module, rank: int) -> None:
    """Fix the network's own weights, and give an adapter to each matrix in those of its layers."""
    network.requires_grad_(False)
    for parent in list(layers.modules()):
        for name, child in parent.named_children():
            if isinstance(child, nn.Linear):
                setattr(parent, name, _Adapted(child, rank))


def merge_adapters(network: nn.Module) -> None:
    """Add the adapters to the network's own weights. That is faster, and ends training."""
    for parent in list(network.modules()):
        for name, child in parent.named_children():
            if isinstance(child, _Adapted):
                setattr(parent, name, child.merged())


def relative_rate(name: str) -> float:
    """For a parameter. An adapter's first matrix starts at full size and its second at zero, with further to go."""
    return 0.25 if ".down." in name else 1.0

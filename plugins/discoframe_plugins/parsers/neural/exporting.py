"""From PyTorch to ONNX graphs with 8-bit weights."""

import logging
import warnings
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import torch
from onnxruntime.quantization import QuantType, quantize_dynamic

from discoframe_plugins.parsers.neural.heads import Network, Pointer, Reader
from discoframe_plugins.parsers.neural.running import POINTER, READER
from discoframe_plugins.parsers.neural.words import Words


def graphs(network: Network) -> dict[str, bytes]:
    words = Words(["a"] * 5, np.arange(5), np.arange(5), np.ones(5, np.int64))
    inputs = [torch.from_numpy(array) for array in network.encoder.inputs([words])]
    reader, pointer = Reader(network.cpu()).eval(), Pointer(network).eval()
    with torch.no_grad():
        read = [*reader(*inputs), torch.from_numpy(words.gaps), torch.tensor([[0, 0], [1, 1], [3, 2]])]
    return {READER: _graph(reader, inputs, 1), POINTER: _graph(pointer, read, 0)}


def _graph(module: torch.nn.Module, inputs: Sequence[torch.Tensor], free_axis: int) -> bytes:
    names = [f"input{number}" for number in range(len(inputs))]
    with TemporaryDirectory() as folder, warnings.catch_warnings():
        # Both tools give advice that is for their callers' authors, and not for our users.
        warnings.simplefilter("ignore")
        silenced = logging.root.manager.disable
        logging.disable(logging.WARNING)
        try:
            full, small = Path(folder, "full.onnx"), Path(folder, "small.onnx")
            axes = {name: {free_axis: f"{name}_length"} for name in names}
            torch.onnx.export(module, tuple(inputs), full, input_names=names, dynamic_axes=axes, dynamo=False)
            # Without VNNI, a processor's sums of 8-bit products overflow unless the weights keep to 7 bits.
            quantize_dynamic(full, small, per_channel=True, reduce_range=True, weight_type=QuantType.QInt8)
        finally:
            logging.disable(silenced)
        return small.read_bytes()

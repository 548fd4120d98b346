"""Running a network on one window at a time, so that a text's result never depends on the texts beside it."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from attrs import frozen
from numpy.typing import NDArray

import discoframe as df
from discoframe_plugins.parsers.neural.inventory import UNIT
from discoframe_plugins.parsers.neural.targets import Reading
from discoframe_plugins.parsers.neural.vocabulary import Vocabulary
from discoframe_plugins.parsers.neural.words import Words

Step = Callable[[Sequence[NDArray[Any]]], Sequence[NDArray[Any]]]

READER, POINTER = "reader.onnx", "pointer.onnx"
_SLOWER = ["SkipLayerNormFusion"]
"""The fused operator takes five times as long as its parts."""


@frozen(eq=False)
class Runner:
    inputs: Callable[[Sequence[Words]], Sequence[NDArray[Any]]]
    reader: Step
    pointer: Step

    def read(self, words: Words, context: int, least: float | NDArray[np.float64]) -> Reading:
        """No relation is sought that opens in the first `context` words, or with a probability under `least`."""
        vectors, opens = self.reader(self.inputs([words]))
        return self.follow(words, vectors, opens, context, least)

    def follow(
        self, words: Words, vectors: NDArray[Any], opens: NDArray[Any], context: int, least: float | NDArray[np.float64]
    ) -> Reading:
        """The second step of `read`."""
        openings = np.argwhere(opens[context:, :UNIT] >= least)
        if not len(openings):
            return Reading(words, opens, openings, np.zeros((0, 0, 0)), np.zeros((0, 0)), np.zeros(0), vectors)
        openings[:, 0] += context
        pointers, senses, phrasal = self.pointer([vectors, opens, words.gaps, openings])
        return Reading(words, opens, openings, pointers, senses, phrasal, vectors)


def onnx_runner(state: df.State) -> Runner:
    return Runner(Vocabulary.restore(state), onnx_step(state[READER]), onnx_step(state[POINTER]))


def onnx_step(graph: bytes) -> Step:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    # A window is too small to share out. The engine runs documents side by side.
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 3
    session = onnxruntime.InferenceSession(
        graph, options, providers=["CPUExecutionProvider"], disabled_optimizers=_SLOWER
    )
    names = [each.name for each in session.get_inputs()]
    return lambda arrays: session.run(None, dict(zip(names, arrays, strict=True)))

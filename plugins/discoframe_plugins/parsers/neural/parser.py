"""The component `neural`."""

from importlib.util import find_spec
from typing import ClassVar

from attrs import frozen

import discoframe as df
from discoframe_plugins.parsers.neural.fitted import FittedParser
from discoframe_plugins.parsers.neural.options import Options


@frozen(kw_only=True)
class NeuralParser(Options, df.Parser):
    """Any word may open a relation. Pointers then choose its spans and its cue, and the sense is read from those.

    It learns whichever types of relation the documents hold, and their discourse units. When it goes on from an earlier
    model, that model's network is kept, whatever `model`, `vectors`, `width`, `layers`, `fixed_layers` and `rank` say.
    """

    requires: ClassVar = frozenset({"sentence"})
    annotators: ClassVar = ("prose",)

    @property
    def alone(self) -> bool:
        return self.model is not None

    def fit(self, data: df.ParserTraining) -> FittedParser:
        if missing := [name for name in ("torch", "onnx", "transformers") if not find_spec(name)]:
            raise df.DiscoFrameError(
                f'training a parser needs {missing[0]}. Run: pip install "discoframe[transformers]"'
            )
        from discoframe_plugins.parsers.neural.plan import fit

        return FittedParser(fit(self, data))

    def restore(self, state: df.State) -> FittedParser:
        return FittedParser(state)

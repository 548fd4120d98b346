"""The classifier. It imports PyTorch only when it trains or loads a model."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, ClassVar

from attrs import frozen

import discoframe as df
from discoframe_plugins.classifiers.transformer.options import Options
from discoframe_plugins.huggingface import hub
from discoframe_plugins.huggingface.template import parts_of

if TYPE_CHECKING:
    from discoframe_plugins.classifiers.transformer.fitted import FineTuned


@frozen(kw_only=True)
class Transformer(Options, df.Classifier):
    """Reads both spans as one sequence, and learns a linear head with the encoder itself, or with adapters on it.

    The head sees the mean of the vectors, or with `cloze` the one where the connective is missing.
    Any `Symbols` view, such as `direction`, is written before each span: `head: We left`. Training keeps the epoch
    that does best on the development part, or on a tenth of the training documents, and calibrates there.
    """

    accepts: ClassVar = (df.Texts, df.Symbols)
    needs: ClassVar = (df.Texts,)
    continues: ClassVar = True
    alone: ClassVar = True

    @property
    def version(self) -> str:
        return hub.version(self.model)

    def check(self) -> None:
        parts_of(self.template)
        hub.find(self.model)

    def fit(self, data: df.Training[Sequence[df.View]]) -> "FineTuned":
        from discoframe_plugins.classifiers.transformer.tuning import fine_tune

        return fine_tune(self, data)

    def restore(self, state: df.State) -> "FineTuned":
        from discoframe_plugins.classifiers.transformer.fitted import FineTuned

        return FineTuned.restore(self, state)

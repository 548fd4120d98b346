"""The majority baseline."""

from collections.abc import Sequence

import numpy as np
from attrs import frozen
from numpy.typing import NDArray

import discoframe as df


@frozen(eq=False)
class Prior:
    shares: NDArray[np.float64]

    def predict(self, views: Sequence[df.View]) -> NDArray[np.float64]:
        return np.tile(self.shares, (len(views[0]), 1))

    def export(self) -> df.State:
        return {"shares": self.shares}


@frozen(kw_only=True)
class MajorityClassifier(df.Classifier):
    """Every pair's scores are the labels' shares of the training set."""

    def fit(self, data: df.Training[Sequence[df.View]]) -> Prior:
        weights = data.label_weights()
        return Prior(weights / weights.sum())

    def restore(self, state: df.State) -> Prior:
        return Prior(state["shares"])

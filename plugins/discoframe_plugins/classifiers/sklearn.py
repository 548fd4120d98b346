"""Any scikit-learn classifier, on the n-grams and numbers of the views."""

import warnings
from collections.abc import Sequence
from typing import Any, ClassVar

import numpy as np
from attrs import Factory, frozen
from numpy.typing import NDArray
from scipy import sparse

import discoframe as df
from discoframe_plugins.classifiers import estimators
from discoframe_plugins.classifiers.calibration import fit_scale, inner_split, softmax
from discoframe_plugins.classifiers.features import Features, Matrix

_CELLS_AT_ONCE = 20_000_000
_PROBE = 60


@frozen(eq=False)
class FittedEstimator:
    columns: Features
    estimator: Any
    labels: int
    scale: float
    """The factor on margins, for an estimator that gives no probabilities."""
    unsaveable: str | None = None

    def predict(self, views: Sequence[df.View]) -> NDArray[np.float64]:
        matrix = self.columns.matrix(views)
        step = max(_CELLS_AT_ONCE // matrix.shape[1], 256)
        parts = [matrix[start : start + step] for start in range(0, matrix.shape[0], step)]
        scores = np.concatenate([estimators.scores(self.estimator, part, self.labels) for part in parts])
        return softmax(self.scale * scores) if estimators.gives_margins(self.estimator) else scores

    def export(self) -> df.State:
        if self.unsaveable:
            raise df.DiscoFrameError(f"the model cannot be saved: {self.unsaveable}")
        return {
            "labels": self.labels,
            "scale": self.scale,
            **self.columns.export(),
            **estimators.export(self.estimator),
        }


@frozen(kw_only=True)
class SklearnClassifier(df.Classifier):
    """Each side's n-grams, and each number of a `Dense` view, are the estimator's columns.

    Linear models, naive Bayes and `MLPClassifier` can be saved. Trees, kernel machines and estimators built from
    others would need pickle, so they serve in experiments and in memory only. The margins of an estimator that
    gives no probabilities are calibrated on a part of the training pairs.
    """

    accepts: ClassVar = (df.Symbols, df.Dense)

    estimator: Any = df.option(
        "LogisticRegression", "The name of one of scikit-learn's classifiers; or, in code, an estimator object."
    )
    parameters: dict[str, Any] = df.option(
        Factory(dict), "The estimator's parameters, such as `{C=0.5}`. `random_state` follows the seed, unless given."
    )
    ngram: int = df.option(1, "The length of the longest n-gram.", minimum=1, maximum=8)
    min_count: int = df.option(1, "Leave out n-grams that training has fewer times than this.", minimum=1)
    tfidf: bool = df.option(True, "Weight counts by TF-IDF, and give each view's part of a row the length 1.")

    def __attrs_post_init__(self) -> None:
        if isinstance(self.estimator, str):
            return
        if isinstance(self.estimator, type) or not hasattr(self.estimator, "get_params"):
            raise df.DiscoFrameError('estimator must be a class name, such as "LinearSVC", or an estimator object.')
        # An object becomes its name and parameters where it can, since those can be saved.
        if described := estimators.as_name(self.estimator):
            object.__setattr__(self, "estimator", described[0])
            object.__setattr__(self, "parameters", described[1] | self.parameters)

    def check(self) -> None:
        self._unfitted()

    @property
    def unsaveable(self) -> str | None:
        """Found by fitting a few rows of noise. Parameters that suit only the real data leave it to `fit`."""
        estimator, labels = self._unfitted(), np.arange(_PROBE) % 3
        matrix = sparse.csr_matrix(np.random.default_rng(0).random((_PROBE, 4)))
        if isinstance(self.estimator, str):
            try:
                with warnings.catch_warnings(action="ignore"):
                    estimator.fit(estimators.as_input(estimator, matrix), labels)
            except ValueError:
                return None
        return self._loss_in_saving(estimator, matrix, 3)

    def fit(self, data: df.Training[Sequence[df.View]]) -> FittedEstimator:
        inputs = [batch.inputs for batch in data.batches]
        features, matrix = Features.fit(inputs, ngram=self.ngram, min_count=self.min_count, tfidf=self.tfidf)
        if not matrix.shape[1]:
            raise df.DiscoFrameError("the training pairs give no features. Lower min_count, or use another encoder.")
        labels = np.concatenate([batch.labels for batch in data.batches])
        weights = np.concatenate([batch.weights for batch in data.batches])
        size, scale = len(data.labels), 1.0

        def fitted(rows: NDArray[np.bool_]) -> Any:
            estimator = self._unfitted(data.seed, data.labels)
            weighting = {} if (weights == 1).all() else {"sample_weight": weights[rows]}
            estimator.fit(estimators.as_input(estimator, matrix[rows]), labels[rows], **weighting)
            return estimator

        whole = fitted(np.ones(len(labels), bool))
        if estimators.gives_margins(whole):
            held = np.concatenate(inner_split(data.batches, data.seed))
            if held.any() and len(np.unique(labels[~held])) == size:
                scale = fit_scale(estimators.scores(fitted(~held), matrix[held], size), labels[held])
        return FittedEstimator(features, whole, size, scale, self._loss_in_saving(whole, matrix[:_PROBE], size))

    def restore(self, state: df.State) -> FittedEstimator:
        estimator = estimators.restore(self._unfitted(), state)
        return FittedEstimator(Features.restore(state), estimator, state["labels"], state["scale"])

    def _unfitted(self, seed: int = 0, labels: Sequence[str] = ()) -> Any:
        from sklearn.base import clone

        estimator = estimators.named(self.estimator) if isinstance(self.estimator, str) else clone(self.estimator)
        known = estimator.get_params()
        for name in self.parameters:
            if name not in known:
                advice = df.suggest(name, known)
                raise df.DiscoFrameError(f'{type(estimator).__name__} has no parameter "{name}". {advice}')
        given = {name: None if str(value) == "none" else value for name, value in self.parameters.items()}
        settings = known | given
        given |= {name: seed for name, value in settings.items() if name.endswith("random_state") and value is None}
        if isinstance(by_label := settings.get("class_weight"), dict) and labels:
            given["class_weight"] = _by_position(by_label, labels)
        return estimator.set_params(**given)

    def _loss_in_saving(self, fitted: Any, matrix: Matrix, labels: int) -> str | None:
        """Why not, unless what can be stored of a fitted estimator gives its scores again."""
        name, remedy = type(fitted).__name__, "Choose one that can, such as LogisticRegression or LinearSVC."
        if not isinstance(self.estimator, str):
            return f"this {name} cannot be rebuilt from a name and JSON values, so it would need pickle. {remedy}"
        expected = estimators.scores(fitted, matrix, labels)
        try:
            copy = estimators.restore(self._unfitted(), estimators.export(fitted))
            if np.allclose(estimators.scores(copy, matrix, labels), expected, equal_nan=True):
                return None
        except (AttributeError, TypeError, ValueError):
            pass
        return f"what {name} learns cannot be stored as plain arrays, so it would need pickle. {remedy}"


def _by_position(weights: dict[Any, float], labels: Sequence[str]) -> dict[int, float]:
    """The estimator knows labels by their positions. A pairwise task has only two of those named."""
    if not all(isinstance(label, str) for label in weights):
        raise df.DiscoFrameError(f"the keys of class_weight must be labels: {', '.join(labels)}.")
    return {position: weights.get(label, 1.0) for position, label in enumerate(labels)}

"""A DiscoFrame pipeline as a scikit-learn estimator."""

from collections.abc import Iterator, Mapping
from copy import deepcopy
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, column_or_1d

from discoframe.data.pairset import PairSet
from discoframe.data.probabilities import best_labels
from discoframe.data.record import Record
from discoframe.errors import DiscoFrameError
from discoframe.experiment.sweep import set_key
from discoframe.plugin.component import Choice
from discoframe.plugin.options import structure, values_of
from discoframe.plugin.registry import Registry
from discoframe.stages.engine import Choices, Engine
from discoframe.stages.model import Model
from discoframe.stages.recipe import usual_encoders
from discoframe.stages.train import fit_model, plan_training

_WITH_OPTIONS = ("encoders", "classifier", "filters", "annotators")
_CLASS = "(class)"


class Estimator(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """The arguments are those of `train`. After `fit`, `model_` is the `Model`.

    `X` is a list of pairs, a `PairSet`, an array of two columns, or a data frame with two columns or with
    `left` and `right`. A component's option is the parameter `classifier__ngram`, `encoders__vocabulary`
    or, among several, `encoders__stems__vocabulary`.
    """

    classes_: NDArray[Any]
    model_: Model

    def __init__(
        self,
        *,
        encoders: Choices | None = None,
        classifier: Choice | None = None,
        filters: Choices = (),
        annotators: Choices = (),
        seed: int = 0,
        jobs: int | None = 1,
        registry: Registry | None = None,
    ) -> None:
        self.encoders = encoders
        self.classifier = classifier
        self.filters = filters
        self.annotators = annotators
        self.seed = seed
        self.jobs = jobs
        self.registry = registry

    def set_params(self, **params: Any) -> Self:
        """Whole components are set first, and then their options."""
        nested = {key: value for key, value in params.items() if "__" in key and key.split("__")[0] in _WITH_OPTIONS}
        super().set_params(**{key: value for key, value in params.items() if key not in nested})
        for key, value in nested.items():
            self._set_option(key.split("__"), _plain(value))
        return self

    def fit(self, X: Any, y: Any) -> Self:
        """Any labels that the pairs carry are set aside for `y`."""
        pairs, targets = _pairs(X), column_or_1d(y, warn=True)
        if len(pairs) != len(targets):
            raise DiscoFrameError(f"X has {len(pairs):,} pairs, and y has {len(targets):,} labels.")
        check_classification_targets(targets)
        classes, positions = np.unique(targets, return_inverse=True)
        names = _names(classes)

        def relabelled() -> Iterator[Record]:
            for record, position in zip(pairs.records(), positions.tolist(), strict=True):
                record.label, record.other_labels = names[position], ()
                yield record

        with Engine(self.registry, annotators=self.annotators, jobs=self.jobs, seed=self.seed) as engine:
            steps, recipe = plan_training(engine, self.encoders, self.classifier, self.filters)
            self.model_ = fit_model(engine, steps, recipe, PairSet.from_records(relabelled()))
        self.classes_ = classes
        return self

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """A column for each of `classes_`. One that the filters left no pair of has the probability 0."""
        check_is_fitted(self)
        found = self.model_.probabilities(_pairs(X))
        probabilities = np.zeros((len(found), len(self.classes_)))
        probabilities[:, list(map(_names(self.classes_).index, self.model_.labels))] = found
        return probabilities

    def predict(self, X: Any) -> NDArray[Any]:
        """None where the classifier abstains."""
        best = best_labels(self.predict_proba(X))
        return np.asarray(
            (np.array([*self.classes_, None], object) if len(self.classes_) in best else self.classes_)[best]
        )

    def _set_option(self, path: list[str], value: Any) -> None:
        name, registry = path[0], self.registry or Registry()
        given = getattr(self, name)
        if given is None:
            classifier = self.classifier or registry.defaults.classifier
            usual = usual_encoders(registry, registry.build("classifier", classifier))
            given = {"classifier": classifier, "encoders": usual}.get(name, ())
        choices = list(given) if isinstance(given, list | tuple) else [given]
        tables = [_table(registry, name.removesuffix("s"), choice) for choice in choices]
        holder: dict[str, Any] = {name: tables[0] if name == "classifier" else tables}
        set_key(holder, ".".join(path), value)
        tables = [holder[name]] if name == "classifier" else holder[name]
        changed = list(map(_choice, tables))
        setattr(self, name, changed[0] if name == "classifier" else changed)


def _table(registry: Registry, kind: str, choice: Choice) -> Choice:
    """A copy of the choice whose keys can be set. An instance remembers its class."""
    if isinstance(choice, str | Mapping):
        return deepcopy(choice)
    component = registry.build(kind, choice, base=None)
    return {"use": component.name, _CLASS: type(component.instance), **deepcopy(values_of(component.instance))}


def _choice(table: Any) -> Any:
    """An instance again, if the table was made from one."""
    if not isinstance(table, dict) or _CLASS not in table:
        return table
    cls, name = table.pop(_CLASS), table.pop("use")
    return structure(cls, table, name)


def _plain(value: Any) -> Any:
    """Grids are often made with NumPy, and options take only Python's own numbers."""
    return value.tolist() if isinstance(value, np.generic | np.ndarray) else value


def _names(classes: NDArray[Any]) -> list[str]:
    return [str(each) or '""' for each in classes.tolist()]


def _pairs(X: Any) -> PairSet:
    if hasattr(X, "columns") and {"left", "right"} <= set(X.columns):
        return PairSet.of(X.drop(columns="label", errors="ignore"))
    if hasattr(X, "shape"):
        if len(X.shape) > 1 and tuple(X.shape[1:]) != (2,):
            raise DiscoFrameError(f'X has the shape {X.shape}. Give two columns, or name two "left" and "right".')
        return PairSet.of(np.asarray(X).tolist())
    return PairSet.of(X)

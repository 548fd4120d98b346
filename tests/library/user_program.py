"""A program that uses the public interface with annotations throughout. It is type-checked, not run."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import ClassVar, assert_type

import numpy as np
from attrs import frozen
from numpy.typing import NDArray

import discoframe as df
from discoframe.testing import Report, check


@frozen(kw_only=True)
class Short:
    requires: ClassVar = frozenset({"token"})

    most: int = df.option(30, "The most tokens.", minimum=1)

    def apply(self, pairs: Sequence[df.Pair]) -> Iterator[df.Pair | df.Drop]:
        for pair in pairs:
            yield pair if len(pair.left.tokens) <= self.most else df.Drop("long")


@frozen
class Capitals:
    def encode(self, pairs: df.PairBatch) -> df.Symbols:
        return pairs.symbols().map(lambda token: token if token.istitle() else None)


@df.hookimpl
def discoframe_filters() -> dict[str, type]:
    return {"short": Short}


@df.hookimpl
def discoframe_fold_finished(event: df.FoldFinished) -> None:
    assert_type(event.accuracy["gold"], float)


registry = df.Registry(["mine.py"])
registry.register("encoder", "capitals", Capitals)
pairs = df.mine(Path("corpus"), filters=["topic", Short(most=9)], registry=registry)
model = df.train(pairs, encoders=["stems", {"use": "words", "rare": 1}], classifier="naive-bayes")
model.save("model")
loaded: df.Model = df.load("model", registry=registry)

for prediction in loaded.predict([("The road iced over.", "The bus came late.")]):
    assert_type(prediction.label, str | None)
    assert_type(prediction.scores["cause"], float)
assert_type(model.probabilities(df.read_pairs("dev.rels", types=["implicit"])), NDArray[np.float64])
assert_type(model.explain(("It froze.", "We left.")), df.Explanation)
assert_type(df.evaluate(model, "dev.rels").accuracy, float)
assert_type(df.filter(pairs, "length")[0].left.text, str)
assert_type(next(df.annotate("story.txt", ["pos"])).sentences[0].tokens[0].pos, str | None)
assert_type(df.run("experiment.toml", settings={"seed": 1}), df.Results)
assert_type(df.Estimator(classifier="sklearn").fit([("a", "b")], ["cause"]).model_, df.Model)
assert_type(check("short", registry=registry), list[Report])

# Strict mode reports an ignore that is not needed, so these show that the types are really seen.
model.predict(3)  # type: ignore[arg-type]
df.trian(pairs)  # type: ignore[attr-defined]

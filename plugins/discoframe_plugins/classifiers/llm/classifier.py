"""The classifier."""

from collections.abc import Sequence
from typing import Any, ClassVar

import numpy as np
from attrs import field, frozen
from numpy.typing import NDArray

import discoframe as df
from discoframe_plugins.classifiers.llm import prompts
from discoframe_plugins.classifiers.llm.server import Server


@frozen(kw_only=True)
class Llm(Server, df.Classifier):
    """With `labels`, it needs no training. Otherwise the labels are those of the training pairs, and some of these
    pairs stand in each prompt as examples.

    The label that the answer names gets the probability 1. Where it names none or several, the classifier abstains.
    """

    accepts: ClassVar = (df.Texts, df.Symbols)
    needs: ClassVar = (df.Texts,)

    labels: tuple[str, ...] = df.option((), "The labels to choose from, if it is not to be trained.")
    descriptions: dict[str, str] = field(
        factory=dict, metadata={"help": "What each label means, for the prompt.", "secret": False}
    )
    examples: int = df.option(2, "How many training pairs of each label the prompt shows.", minimum=0)
    instructions: str = df.option(prompts.INSTRUCTIONS, "How the prompt opens.")
    cue: bool = df.option(False, "Also show the pair's cue, if no encoders are named.")

    @property
    def encoders(self) -> Sequence[Any]:
        return ("text", "cue") if self.cue else ("text",)

    def check(self) -> None:
        if not self.model:
            raise df.DiscoFrameError("llm needs the name of a model, as in llm:model=NAME,url=http://localhost:8080/v1")
        if self.labels:
            Prompted(self, self.labels, ()).opening()

    def predict(self, views: Sequence[df.View]) -> NDArray[np.float64]:
        return Prompted(self, self.labels, ()).predict(views)

    def fit(self, data: df.Training[Sequence[df.View]]) -> "Prompted":
        random = np.random.default_rng(data.seed)
        labels = np.concatenate([np.where(batch.weights > 0, batch.labels, -1) for batch in data.batches])
        drawn = [random.permutation(np.flatnonzero(labels == n))[: self.examples] for n in range(len(data.labels))]
        chosen, examples, first = np.concatenate(drawn), [], 0
        for batch in data.batches:
            if rows := [row - first for row in chosen.tolist() if 0 <= row - first < len(batch.labels)]:
                questions = prompts.questions(batch.inputs)
                examples += [(questions[row], data.labels[batch.labels[row]]) for row in rows]
            first += len(batch.labels)
        fitted = Prompted(self, data.labels, [examples[n] for n in random.permutation(len(examples))])
        fitted.opening()
        return fitted

    def restore(self, state: df.State) -> "Prompted":
        return Prompted(self, tuple(state["labels"]), state["examples"])


@frozen(eq=False)
class Prompted:
    options: Llm
    labels: Sequence[str]
    examples: Sequence[Sequence[str]]

    def opening(self) -> list[prompts.Message]:
        if len(self.labels) < 2:
            raise df.DiscoFrameError("llm needs two labels or more.")
        spellings = {label.lower(): label for label in self.labels}
        described = {spellings.get(name.lower(), name): text for name, text in self.options.descriptions.items()}
        if described and described.keys().isdisjoint(self.labels):
            name = min(described)
            raise df.DiscoFrameError(f'llm describes "{name}", which is no label. {df.suggest(name, self.labels)}')
        return prompts.opening(self.options.instructions, self.labels, described, self.examples)

    def predict(self, views: Sequence[df.View]) -> NDArray[np.float64]:
        answers, reader = (
            self.options.answers(self.opening(), prompts.questions(views)),
            prompts.AnswerReader(self.labels),
        )
        probabilities = np.zeros((len(answers), len(self.labels)))
        for row, answer in enumerate(answers):
            if (column := reader.position(answer)) is not None:
                probabilities[row, column] = 1
        return probabilities

    def export(self) -> df.State:
        return {"labels": list(self.labels), "examples": [list(each) for each in self.examples]}

"""The labelled files that a model, or a file of predictions, is scored on."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Self

from attrs import evolve, frozen

from discoframe.data.document import Document
from discoframe.data.funnel import Stage, totals
from discoframe.data.pair import Drop
from discoframe.data.pairset import PairSet
from discoframe.data.record import Record
from discoframe.plugin.component import Choice
from discoframe.stages.engine import Engine
from discoframe.stages.inputs import Inputs, PathLike, find_inputs, find_sources
from discoframe.stages.labels import Selection
from discoframe.stages.read import Counts, ReadingJob, holds_marked_documents
from discoframe.stages.train import labelled


@frozen(eq=False)
class GoldFiles:
    engine: Engine
    inputs: dict[str, Inputs]
    """By each file, folder or glob that was named. A file belongs to the first that has it."""
    reader: Choice | None
    selection: Selection
    skip_bad_files: bool = False

    @classmethod
    def find(
        cls, engine: Engine, paths: Iterable[PathLike], reader: Choice | None, selection: Selection, skip: bool = False
    ) -> Self:
        names = list(map(str, paths))
        whole, inputs = find_inputs(engine, names, "pairs", reader), dict[str, Inputs]()
        if len(names) == 1:
            return cls(engine, {names[0]: whole}, reader, selection, skip)
        files = {source.path: (source, component) for source, component in whole.files}
        for name in names:
            if own := [files.pop(each.path) for each, _ in find_sources(name, engine.base) if each.path in files]:
                inputs[name] = evolve(whole, files=tuple(own), skipped=None if inputs else whole.skipped)
        return cls(engine, inputs, reader, selection, skip)

    @property
    def hold_documents(self) -> bool:
        return holds_marked_documents(self.engine, list(self.inputs), self.reader)

    def pairs(self) -> dict[str, PairSet]:
        return {name: labelled(job.pairs(self.selection)) for name, job in self._jobs()}

    def documents(self) -> tuple[dict[str, list[Document]], list[Stage]]:
        """Those with relations, units or connectives; and the funnel."""
        jobs = dict(self._jobs())
        documents = {name: job.marked_documents(self.selection) for name, job in jobs.items()}
        return documents, totals((stage for job in jobs.values() for stage in job.funnel()), "")

    def rows(self) -> Iterator[tuple[Record, bool]]:
        """Each row that has text, and whether it is one of `pairs`."""
        for _, job in self._jobs():
            for item, _ in job.files.items(Record, Counts()):
                if not isinstance(item, Drop):
                    yield item, not self.selection.reason_to_drop(item) and bool(item.label)

    def _jobs(self) -> Iterator[tuple[str, ReadingJob]]:
        for name, inputs in self.inputs.items():
            yield name, ReadingJob(self.engine, inputs, skip_bad_files=self.skip_bad_files)


def joined(sets: Sequence[PairSet]) -> PairSet:
    """The sets as one, with one funnel."""
    whole = sum(sets, PairSet())
    return evolve(whole, funnel=tuple(totals(whole.funnel, "")))

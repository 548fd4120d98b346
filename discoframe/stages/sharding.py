"""Dividing running text into tasks. The bounds depend on the input alone, never on the workers."""

from collections.abc import Iterable, Iterator

from attrs import evolve

from discoframe.data.document import Document
from discoframe.data.hashing import hashed
from discoframe.files.source import Source
from discoframe.plugin.component import Component
from discoframe.plugin.kinds import Reader
from discoframe.stages.read import Files, ReadingJob

SHARD_CHARACTERS = 2_000_000
GROUP_BYTES = 1_000_000
"""Small files are taken together, in groups of this size on average."""

_SIZE_LIMITS = (2_000_000, 8_000_000, 64_000_000)
"""How large a file a worker may read. Few steps, so that adding files seldom changes the tasks of the others."""
_LEAST_TASKS = 16


def shards(documents: Iterable[Document], characters: int | None = None) -> Iterator[list[Document]]:
    """Runs of documents. Two parts of one document are never in the same run."""
    shard: list[Document] = []
    size = 0
    for document in documents:
        if shard and (size >= (characters or SHARD_CHARACTERS) or document.start):
            yield shard
            shard, size = [], 0
        shard.append(document)
        size += len(document.text) + 100
    if shard:
        yield shard


def tasks(reading: ReadingJob) -> Iterator[Files | list[Document]]:
    """Files for a worker to read. A file that is a large share of all the input is read here, and shared out."""
    yield from shards(reading.given)
    sizes = [_size(source) for source, _ in reading.files.files]
    most = max([_SIZE_LIMITS[0], *(limit for limit in _SIZE_LIMITS if limit * _LEAST_TASKS <= sum(sizes))])
    for group, size in _groups(reading.files.files, sizes):
        files = evolve(reading.files, files=group, unnamed=reading.files.unnamed & {s.name for s, _ in group})
        if size <= most and all(_travels(source, reader) for source, reader in group):
            yield evolve(files, files=[(_absolute(source), reader) for source, reader in group])
        else:
            yield from shards(files.documents(reading.counts, method="parts"))


def input_size(reading: ReadingJob) -> int:
    """The bytes of the files as they are stored, and the characters of the documents that are given."""
    return sum(_size(source) for source, _ in reading.files.files) + sum(len(each.text) for each in reading.given)


def _groups(
    files: Iterable[tuple[Source, Component[Reader]]], sizes: Iterable[int]
) -> Iterator[tuple[list[tuple[Source, Component[Reader]]], int]]:
    """Each with the size of its largest file. A file's own id and size decide whether a group ends with it."""
    group: list[tuple[Source, Component[Reader]]] = []
    largest = 0
    for file, size in zip(files, sizes, strict=True):
        if group and size >= GROUP_BYTES:
            yield group, largest
            group, largest = [], 0
        group.append(file)
        largest = max(largest, size)
        if hashed(file[0].id) % GROUP_BYTES < size:
            yield group, largest
            group, largest = [], 0
    if group:
        yield group, largest


def _size(source: Source) -> int:
    """Opening a file costs about as much as mining a thousand bytes. One that is not there fails when it is read."""
    return 1000 + (source.path.stat().st_size if source.path and source.path.is_file() else 0)


def _travels(source: Source, reader: Component[Reader]) -> bool:
    return reader.api.self_contained and not source.piped


def _absolute(source: Source) -> Source:
    """A worker may have another working folder."""
    return evolve(source, path=source.path and source.path.absolute(), shown=source.name)

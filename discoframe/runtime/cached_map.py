"""The one way in which stages reuse finished work: look it up, give the rest to the workers, and store what they do."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import Generic, TypeVar

import msgspec
from attrs import frozen

from discoframe.errors import DiscoFrameError
from discoframe.runtime.cache import Cache
from discoframe.runtime.workers import Done, Workers

Item = TypeVar("Item")
Result = TypeVar("Result")


@frozen(kw_only=True)
class Caching(Generic[Item, Result]):
    """How one stage's results are cached."""

    part: str
    key: Callable[[Item], bytes | None]
    """None for an item whose result must not be cached."""
    encode: Callable[[Result], bytes | None]
    """None for a result that is not worth keeping, such as one with a failure that may pass. It runs in a worker."""
    decode: Callable[[Item, bytes], Result | None]
    """None for an entry that holds less than the item needs."""
    store_each: bool = False
    """Whether a result costs so much that it is stored at once, and not with the rest of its batch."""


def cached_map(
    workers: Workers,
    function: Callable[[list[Item]], Iterable[Result]],
    batches: Iterable[Sequence[Item]],
    caching: Caching[Item, Result],
    prepare: Callable[[list[Item]], object] = lambda items: None,
) -> Iterator[tuple[Item, Result]]:
    """Each item with its result, in order.

    The items of a batch that the cache lacks go first to `prepare`, in this process, and then together to `function`.
    The worker stores the results, so that they outlive this process. A cache that cannot be used costs only time.
    """
    cache = Cache(caching.part).pinned()
    waiting: deque[tuple[Sequence[Item], dict[int, Result]]] = deque()

    def task(batch: Sequence[Item]) -> Done[list[Result]] | tuple[list[Item], list[bytes | None]]:
        keys, known = list(map(caching.key, batch)), {}
        with suppress(DiscoFrameError, msgspec.MsgspecError):
            found = cache.lookup(filter(None, keys))
            decoded = ((i, caching.decode(batch[i], found[key])) for i, key in enumerate(keys) if key in found)
            known = {i: result for i, result in decoded if result is not None}
        waiting.append((batch, known))
        if not (missing := [i for i in range(len(batch)) if i not in known]):
            return Done([])
        prepare(items := [batch[i] for i in missing])
        return items, [keys[i] for i in missing]

    work = partial(_compute_and_store, function, cache, caching.encode, caching.store_each)
    for fresh in map(iter, workers.map(work, map(task, batches))):
        batch, known = waiting.popleft()
        yield from ((item, known[i] if i in known else next(fresh)) for i, item in enumerate(batch))


def _compute_and_store(
    function: Callable[[list[Item]], Iterable[Result]],
    cache: Cache,
    encode: Callable[[Result], bytes | None],
    store_each: bool,
    task: tuple[list[Item], list[bytes | None]],
) -> list[Result]:
    (items, keys), results, unstored = task, [], {}
    for key, result in zip(keys, function(items), strict=True):
        results.append(result)
        # A plugin's result may hold something that cannot be stored.
        with suppress(TypeError, ValueError, OverflowError, DiscoFrameError):
            if key and (data := encode(result)):
                unstored[key] = data
        if store_each or len(results) == len(items):
            cache.store(unstored)
            unstored = {}
    return results

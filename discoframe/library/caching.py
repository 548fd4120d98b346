"""Looking at the cache, and clearing it."""

from collections.abc import Iterable

from discoframe.errors import DiscoFrameError, suggest
from discoframe.files.drafts import remove, remove_abandoned
from discoframe.files.scratch import SCRATCH, cache_folder
from discoframe.runtime.finished import KINDS, size_of


def cache_sizes() -> dict[str, int]:
    """The bytes in each part of `cache_folder()` that holds any."""
    sizes = {path.name: size_of(path) for path in sorted(cache_folder().glob("*"))}
    return {name: size for name, size in sizes.items() if size}


def clear_cache(parts: str | Iterable[str] = ()) -> int:
    """Delete these parts of the cache, or all of it, and return the bytes freed.

    Pairs that are in use on this machine stay. Those of other machines go only if `scratch` is named.
    """
    before = cache_sizes()
    names = [parts] if isinstance(parts, str) else list(parts)
    known = {*before, *KINDS, SCRATCH}
    for name in set(names) - known:
        raise DiscoFrameError(f'the cache has no part "{name}". {suggest(name, known)}')
    for name in names or before:
        if name != SCRATCH:
            remove(cache_folder() / name)
        elif names:
            remove_abandoned(cache_folder() / name, age=0)
        else:
            remove_abandoned(cache_folder() / name)
    return max(0, sum(before.values()) - sum(cache_sizes().values()))

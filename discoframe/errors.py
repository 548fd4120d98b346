"""The errors that DiscoFrame reports without a traceback."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches


class DiscoFrameError(Exception):
    """A mistake in the input, options or set-up. The message names the cause and the remedy."""


class PluginError(DiscoFrameError):
    """A component failed or broke its contract. The original exception, if any, is the cause."""

    sentence: str | None = None
    """The sentence on which an annotator failed."""


@contextmanager
def naming_document(documents: Iterable[tuple[str | None, Iterable[str]]]) -> Iterator[None]:
    """Add its document to an annotator's failure. `documents` gives ids with their sentences, and is read only then."""
    try:
        yield
    except PluginError as error:
        if doc := next((doc for doc, sentences in documents if error.sentence in set(sentences)), None):
            error.args = (f'{error}, in the document "{doc}"',)
        raise


def suggest(name: str, choices: Iterable[str]) -> str:
    """A sentence that offers the nearest choice to a misspelt name, or else all of them."""
    choices = sorted(choices)
    if close := get_close_matches(name.lower(), choices, n=1):
        return f'Did you mean "{close[0]}"?'
    return f"Choose from: {', '.join(choices)}." if choices else "There are none to choose from."


@contextmanager
def located(place: str) -> Iterator[None]:
    """Put a file name or config key before the message of any error raised inside."""
    try:
        yield
    except DiscoFrameError as error:
        if place:
            error.args = (f"{place}: {error}",)
        raise

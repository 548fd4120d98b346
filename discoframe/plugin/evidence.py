"""What a classifier says when asked why."""

from typing import NamedTuple


class Evidence(NamedTuple):
    """A feature, and how much its presence moves each label's score."""

    feature: str
    """Readable text, such as `left: dow jones * sank`."""
    weights: tuple[float, ...]
    """In the order of `Training.labels`. Only the differences among them matter."""
    view: int = 0
    """The position of the encoder that it comes from."""

"""English function words."""

from functools import cache
from pathlib import Path


@cache
def english_stop_words() -> frozenset[str]:
    return frozenset(Path(__file__).with_name("stop_words.txt").read_text("utf-8").split())

"""The annotated documents that the networks learn from, and those that calibrate their scores."""

from functools import cache
from random import Random
from zlib import crc32

import causal
import gum
import written
from pages import lower_case, pages
from sources import CONFIG, with_sentences

import discoframe as df

_HELD_OUT = 8
"""One sentence in so many of the causal corpora."""


def gum_documents(*, natural: bool) -> list[df.Document]:
    return with_sentences(gum.documents(held_out=False, natural=natural))


def mixture(number: int, frame_fillings: int, *, last_stage: bool) -> list[df.Document]:
    """One pass over every source. Each pass has other fillings, pages and spellings."""
    random = Random(f"{CONFIG['seed']} {number}")
    articles = gum.documents(held_out=False, natural=number % 3 != 1)
    articles = [lower_case(article) if random.random() < 0.06 else article for article in articles]
    examples = [*written.sentences() * 2, *written.connectives(), *written.filled_frames(frame_fillings, random)]
    examples += [sentence for sentence in _causal() if not _is_held_out(sentence)]
    examples += written.later_examples(random) if last_stage else []
    return with_sentences([*articles, *pages(examples, random)])


def held_out() -> list[df.Document]:
    articles = [*gum.documents(held_out=True, natural=True), *gum.documents(held_out=True, natural=False)]
    return with_sentences([*articles, *filter(_is_held_out, _causal())])


@cache
def _causal() -> list[df.Document]:
    random = Random(CONFIG["seed"])
    return [*causal.because(), *causal.news(random), *causal.nouns(random)]


def _is_held_out(sentence: df.Document) -> bool:
    return crc32(sentence.text.encode()) % _HELD_OUT == 0

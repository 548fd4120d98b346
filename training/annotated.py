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


def articles(number: int) -> list[df.Document]:
    """One pass over GUM, which is tokenised in every third."""
    random = Random(f"{CONFIG['seed']} articles {number}")
    documents = gum.documents(held_out=False, natural=number % 3 != 1)
    return with_sentences(lower_case(each) if random.random() < 0.06 else each for each in documents)


def mixture(number: int, frame_fillings: int) -> list[df.Document]:
    """One pass over every source. Each pass has other fillings, pages and spellings."""
    random = Random(f"{CONFIG['seed']} {number}")
    examples = [*written.sentences(), *written.connectives(), *written.filled_frames(frame_fillings, random)]
    examples += [sentence for sentence in _causal() if not is_held_out(sentence)]
    return articles(number) + with_sentences(pages(examples, random))


def held_out() -> list[df.Document]:
    documents = [*gum.documents(held_out=True, natural=True), *gum.documents(held_out=True, natural=False)]
    return with_sentences([*documents, *filter(is_held_out, _causal())])


@cache
def _causal() -> list[df.Document]:
    random = Random(CONFIG["seed"])
    return [*causal.because(), *causal.news(random), *causal.nouns(random)]


def is_held_out(sentence: df.Document) -> bool:
    return crc32(sentence.text.encode()) % _HELD_OUT == 0

"""LCSeg against NLTK's TextTiling: Pk, and words per CPU second.

Neither is told how many segments there are. Pk is averaged over documents, with k half the mean length
of a document's true segments. TextTiling may cut at any sentence.
"""

import os
import time
from itertools import accumulate
from pathlib import Path

import numpy as np
from nltk.tokenize import TextTilingTokenizer

import discoframe as df
from discoframe_plugins.annotators.lcseg.terms import lexicon


def read(path):
    """A document, and the number of each sentence's segment."""
    parts = path.read_text("utf-8").split("=" * 10)
    segments = [lines for part in parts if (lines := [line.strip() for line in part.splitlines() if line.strip()])]
    document = df.Document.from_sentences(path.name, [line for lines in segments for line in lines])
    return document, [number for number, lines in enumerate(segments) for _ in lines]


def pk(true, found):
    """How often the two disagree on whether sentences k apart share a segment (Beeferman et al. 1999)."""
    true, found = np.array(true), np.array(found)
    k = max(round(len(true) / (true[-1] + 1) / 2), 1)
    return np.mean((true[:-k] == true[k:]) != (found[:-k] == found[k:]))


def lcseg(documents, annotator="lcseg"):
    return [document.layers["topic"] for document in df.annotate(documents, "topic", annotators=annotator, jobs=1)]


def lcseg_as_published(documents):
    return lcseg(documents, {"use": "lcseg", "max_cohesion": 1})


def text_tiling(documents):
    tokenizer, found = TextTilingTokenizer(), []
    for document in documents:
        lines = document.text.split("\n")
        cuts = list(accumulate(map(len, tokenizer.tokenize("\n\n".join(lines)))))
        ends = list(accumulate(len(line) + 2 for line in lines))
        found.append(np.searchsorted(cuts[:-1], np.array(ends) - 3))
    return found


def no_boundaries(documents):
    return [[0] * len(document.bounds) for document in documents]


def measure(segment, cases):
    documents = [document for document, _ in cases]
    lexicon.cache_clear()
    start = time.process_time()
    found = segment(documents)
    seconds = time.process_time() - start
    scores = np.array([pk(true, topics) for (_, true), topics in zip(cases, found, strict=True)])
    return scores, sum(len(document.text.split()) for document in documents) / seconds


def main():
    # The first call loads compiled code, which a process does once.
    lcseg([df.Document("", "Rain fell. Rain stopped.")])
    for name in ("choi", "wikipedia"):
        cases = [read(path) for path in sorted(Path(os.environ["DISCOFRAME_DATA"], "segmentation", name).glob("*.ref"))]
        print(f"{name}: {len(cases)} documents")
        speeds = {}
        for segment in (no_boundaries, lcseg, lcseg_as_published, text_tiling):
            scores, speeds[segment] = measure(segment, cases)
            margin = 1.96 * scores.std(ddof=1) / np.sqrt(len(scores))
            speed = "" if segment is no_boundaries else f"{speeds[segment]:12,.0f} words/s"
            print(f"  {segment.__name__:20}Pk {scores.mean():.3f} ± {margin:.3f}{speed}", flush=True)
        print(f"  lcseg is {speeds[lcseg] / speeds[text_tiling]:.0f} times as fast as text_tiling")


if __name__ == "__main__":
    main()

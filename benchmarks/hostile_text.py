"""Whether sentence splitting, tokenising and mining stay linear on text made of one thing repeated.

For each step, prints the text whose CPU time grows most when it is made four times as long.
A linear step grows about fourfold, and a quadratic one sixteenfold.
"""

import time

import discoframe as df
from discoframe_plugins.annotators.basic.splitting import english_sentences
from discoframe_plugins.annotators.basic.tokens import token_ranges

SIZE = 100_000
MEASURABLE = 0.005
RUNS = [
    *" \n\t.,;\"'()-_`a1é。",
    *[" \n", ". ", " .", ", ", '" ', "a'", "a.", "A. ", "a-", "1.", "1,", "a@", "www.", "http://", ".)", "[1]", "n't"],
    *["*a ", "_a ", "[a](", "<!--", "`a ", "\n> ", "\n- a", "a-\n", "a\xad", "ab.1,", "😀 ", "²", "\n\n> a\n\nA b"],
    *["Mr. ", "because ", "but ", ", but ", "partly ", "although ", "However, ", "we left, but it froze, "],
    "We left because it froze. ",
    "We left" + ", but it froze" * 200 + ". ",
]
REGISTRY = df.Registry()
STEPS = {
    "sentences": english_sentences,
    "tokens": token_ranges,
    "mining": lambda text: df.mine({"text": text}, jobs=1, registry=REGISTRY),
}


def seconds(step, run, size):
    text = f"We sat down. It froze because {run * (size // len(run))} it rained. We left. So did Jo. All went home."
    start = time.process_time()
    step(text)
    return time.process_time() - start


for name, step in STEPS.items():
    step("We left because it froze.")
    times = {run: (seconds(step, run, SIZE), seconds(step, run, 4 * SIZE)) for run in RUNS}
    growth, fastest_growing = max((long / max(short, MEASURABLE), run) for run, (short, long) in times.items())
    longest, slowest = max((long, run) for run, (_, long) in times.items())
    print(
        f"{name}: grows up to {growth:.1f}-fold ({fastest_growing[:24]!r}); at most {longest:.2f} s ({slowest[:24]!r})"
    )

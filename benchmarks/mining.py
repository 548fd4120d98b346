"""Mining beside a blank spaCy pipeline with a sentencizer and a Matcher: whole processes, on one core.

Both sides read the same files, find the same cue phrases and write pairs as JSON Lines.
"""

import argparse
import gzip
import json
import sys
import tempfile
from pathlib import Path

from timing import DISCOFRAME, best_of, data_folder


def texts(paths):
    for path in paths:
        with gzip.open(path, "rt", encoding="utf-8") as file:
            yield from (json.loads(line)["text"] for line in file)


def spacy_mine(output, cues, paths):
    import spacy
    from spacy.matcher import Matcher

    nlp = spacy.blank("en")
    nlp.add_pipe("sentencizer")
    matcher = Matcher(nlp.vocab)
    matcher.add("cue", [[{"LOWER": word} for word in cue.split()] for cue in cues], greedy="LONGEST")
    with Path(output).open("w", encoding="utf-8") as file:
        for doc in nlp.pipe(texts(paths)):
            for _, start, end in matcher(doc):
                sentence = doc[start].sent
                left = doc[start - 1].sent if 0 < start == sentence.start else doc[sentence.start : start]
                print(json.dumps({"left": left.text, "right": doc[end : sentence.end].text}), file=file)


def main():
    import discoframe as df
    from discoframe_plugins.miners.cues.pack import Pack

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", help="gzipped JSON Lines; by default, all of $DISCOFRAME_DATA/raw")
    parser.add_argument("--rounds", type=int, default=1)
    arguments = parser.parse_args()
    paths = arguments.files or sorted((data_folder() / "raw").glob("*.jsonl.gz"))
    cues = "|".join(Pack([str(df.Registry().file("pattern_pack", "cause-contrast"))]).patterns)
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder, "pairs.jsonl")
        mine = [*DISCOFRAME, "mine", *paths, "--jobs", 1, "-o", output]
        commands = {
            "discoframe mine": mine,
            "discoframe mine --miner cues": [*mine, "--miner", "cues"],
            "spaCy": [sys.executable, __file__, "--peer", output, cues, *paths],
        }
        costs = best_of(arguments.rounds, commands)
    words = sum(len(text.split()) for text in texts(paths))
    print(f"{words:,} words")
    for name, own in costs.items():
        ratio = costs["spaCy"].seconds / own.seconds
        print(
            f"{name:30} {own.seconds:7.1f} s {words / own.seconds:12,.0f} words/s {ratio:6.1f}× {own.megabytes:6.0f} MB"
        )


if __name__ == "__main__":
    if sys.argv[1:2] == ["--peer"]:
        spacy_mine(sys.argv[2], sys.argv[3].split("|"), sys.argv[4:])
    else:
        main()

"""How far the default cue patterns agree with GDTB's explicit connectives.

Precision: the share of mined cues that overlap a gold explicit connective of the matching sense.
Recall: the share of gold explicit cause, contrast and concession relations, among those whose
connective is a cue of the pack, that are found. `because of` and the masked Reddit documents are left out.
"""

import argparse
import os
from collections import Counter
from pathlib import Path

import discoframe as df
from discoframe_plugins.miners.cues.pack import Pack

SENSES = {"cause": ("contingency.cause",), "contrast": ("comparison.contrast", "comparison.concession")}


def gold_connectives(path):
    """Each explicit connective's ranges, its words, and the labels that its senses match."""
    for line in path.read_text("utf-8").splitlines():
        fields = line.split("|")
        if fields[0] == "Explicit" and fields[1]:
            senses = [fields[i].lower() for i in (8, 9, 11, 12)]
            labels = {label for label, names in SENSES.items() if any(sense.startswith(names) for sense in senses)}
            yield [tuple(map(int, part.split(".."))) for part in fields[1].split(";")], labels


def measure(data, splits):
    known = Pack([str(df.Registry().file("pattern_pack", "cause-contrast"))]).patterns.keys()
    counts, errors = Counter(), []
    for raw in sorted(path for split in splits for path in (data / "gum" / split / "pdtb" / "raw").iterdir()):
        if "reddit" in raw.name:
            continue
        text = raw.read_bytes().decode()
        gold = list(gold_connectives(raw.parent.parent / "gold" / raw.name))
        found = set()
        for pair in df.mine(df.Document(raw.name, text), miners="cues", jobs=1):
            if pair.cue.startswith("because of"):
                continue
            [(start, end)] = pair.cue_ranges
            matching = {
                i
                for i, (ranges, labels) in enumerate(gold)
                if pair.label in labels and any(a < end and start < b for a, b in ranges)
            }
            found |= matching
            counts["mined"] += 1
            counts["right"] += bool(matching)
            if not matching:
                errors.append(f"wrong  {text[max(start - 70, 0) : start]}[{text[start:end]}]{text[end : end + 60]}")
        for i, (ranges, labels) in enumerate(gold):
            words = " ".join(text[a:b] for a, b in ranges).lower()
            if labels and words in known and not words.startswith("because of"):
                counts["gold"] += 1
                counts["found"] += i in found
                if i not in found:
                    start, end = ranges[0]
                    errors.append(f"missed {text[max(start - 70, 0) : start]}[{text[start:end]}]{text[end : end + 60]}")
    return counts, errors


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("splits", nargs="*", default=["train", "dev"])
    parser.add_argument("--errors", action="store_true", help="print each wrong and missed cue")
    arguments = parser.parse_args()
    counts, errors = measure(Path(os.environ["DISCOFRAME_DATA"]), arguments.splits)
    if arguments.errors:
        print(*(" ".join(error.split()) for error in sorted(errors)), sep="\n")
    print(f"precision {100 * counts['right'] / counts['mined']:.1f} of {counts['mined']} mined cues")
    print(f"recall    {100 * counts['found'] / counts['gold']:.1f} of {counts['gold']} gold relations")


if __name__ == "__main__":
    main()

"""Many short texts from CSV to CSV, beside the same words as one text. The argument is how many; 100,000 by default.

No corpus here holds reviews, so each is one or two sentences of Slate's articles.
"""

import csv
import gzip
import json
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from timing import DISCOFRAME, cost, data_folder


def reviews():
    from discoframe_plugins.annotators.basic.splitting import english_sentences

    random = Random(0)
    with gzip.open(data_folder() / "raw" / "oanc_slate.jsonl.gz", "rt", encoding="utf-8") as file:
        for text in (json.loads(line)["text"] for line in file):
            sentences = (" ".join(text[start:end].split()) for start, end in english_sentences(text))
            while some := list(islice(sentences, random.randint(1, 2))):
                yield " ".join(some)


def write_inputs(folder, count):
    texts = list(islice(reviews(), count))
    (folder / "one.txt").write_text("\n\n".join(texts), "utf-8")
    for name, some in {"all": texts, "tenth": texts[: count // 10]}.items():
        with (folder / f"{name}.csv").open("w", encoding="utf-8", newline="") as file:
            rows = ([f"R{number:06}", number % 5 + 1, text] for number, text in enumerate(some))
            csv.writer(file).writerows([["review_id", "stars", "body"], *rows])
    print(f"{len(texts):,} texts, {sum(len(text.split()) for text in texts):,} words")


def compare(count):
    with TemporaryDirectory() as scratch:
        # A child's peak memory is never reported as less than its parent's, so the inputs are written by another.
        print(cost(sys.executable, __file__, count, scratch).output)
        inputs = {"one text": "one.txt", "a table": "all.csv", "a tenth of it": "tenth.csv"}

        def analyze(name):
            return cost(*DISCOFRAME, "analyze", f"{scratch}/{name}", "--jobs", "1", "-o", f"{scratch}/{name}.csv")

        # They run at the same time, so that they meet the same load.
        with ThreadPoolExecutor(len(inputs)) as threads:
            costs = dict(zip(inputs, threads.map(analyze, inputs.values()), strict=True))
    print(f"{'':14}{'seconds':>8} {'× one text':>11} {'MB':>6}")
    for name, each in costs.items():
        print(f"{name:14}{each.seconds:8.1f} {each.seconds / costs['one text'].seconds:11.2f} {each.megabytes:6.0f}")


if __name__ == "__main__":
    count = int(sys.argv[1]) if sys.argv[1:] else 100_000
    if sys.argv[2:]:
        write_inputs(Path(sys.argv[2]), count)
    else:
        compare(count)

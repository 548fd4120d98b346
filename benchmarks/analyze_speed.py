"""The speed of `analyze` beside Stanza's tokeniser and tagger, and its cost from a sentence to a long book."""

import gzip
import json
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from time import process_time

from timing import DISCOFRAME, best_of, cost, data_folder

SENTENCE = "We left because it froze."
WORDS = {"a page": 500, "a chapter": 10_000, "a novel": 100_000, "a long book": 500_000}


def dev_texts():
    paths = sorted((data_folder() / "gum" / "dev" / "pdtb" / "raw").iterdir())
    return [path.read_text("utf-8") for path in paths if "_reddit_" not in path.name]


def loaded(system):
    """Print the seconds that a system takes on the texts once its models are loaded. It has seen none of them."""
    if system == "stanza":
        import stanza

        run = stanza.Pipeline("en", processors="tokenize,pos", download_method=None, verbose=False).bulk_process
    else:
        import discoframe as df

        analyzer = df.Analyzer(model="accurate") if system == "accurate" else df.Analyzer()

        def run(texts):
            if system == "analyze":
                return [df.analyze(text) for text in texts]
            return list(analyzer.analyze_all([{"text": text} for text in texts], jobs=1))

    run([SENTENCE])
    start = process_time()
    run(dev_texts())
    print(process_time() - start)


def against_stanza():
    words = sum(len(text.split()) for text in dev_texts())
    runs = [
        {name: cost(sys.executable, __file__, name) for name in ("stanza", "analyze_all", "analyze")} for _ in range(3)
    ]
    runs[0]["accurate"] = cost(sys.executable, __file__, "accurate")
    seconds = {name: min(float(run[name].output.split()[-1]) for run in runs if name in run) for name in runs[0]}
    whole = {name: min(run[name].seconds for run in runs if name in run) for name in runs[0]}
    print(f"GDTB dev, {words:,} words  {'words/s':>9} {'× Stanza':>9} {'whole process, s':>17}")
    for name, own in seconds.items():
        print(f"{name:22}  {words / own:9,.0f} {seconds['stanza'] / own:9.1f} {whole[name]:17.2f}")


def write_texts(folder):
    with gzip.open(data_folder() / "raw" / "books.jsonl.gz", "rt", encoding="utf-8") as file:
        words = "\n\n".join(json.loads(line)["text"] for line in file).split(" ")
    texts = {"a sentence": SENTENCE} | {name: " ".join(words[:size]) for name, size in WORDS.items()}
    sizes = {name: len(text.split()) for name, text in texts.items()}
    for number, text in enumerate(texts.values()):
        (folder / f"{number}.txt").write_text(text, "utf-8")
    return sizes


def whole_processes():
    with TemporaryDirectory() as scratch:
        # A child's peak memory is never reported as less than its parent's, so the texts are written by another.
        sizes = json.loads(cost(sys.executable, __file__, "texts", scratch).output)
        options = ["--format", "jsonl", "--jobs", "1", "-o", f"{scratch}/out.jsonl"]
        commands = {name: [*DISCOFRAME, "analyze", f"{scratch}/{i}.txt", *options] for i, name in enumerate(sizes)}
        print(f"\n{'one file':14}{'words':>10} {'seconds':>8} {'MB':>6}")
        for name, each in best_of(2, commands).items():
            print(f"{name:14}{sizes[name]:10,} {each.seconds:8.2f} {each.megabytes:6.0f}")


if __name__ == "__main__":
    if sys.argv[1:2] == ["texts"]:
        print(json.dumps(write_texts(Path(sys.argv[2]))))
    elif sys.argv[1:]:
        loaded(sys.argv[1])
    else:
        against_stanza()
        whole_processes()

"""Reading treebanks, tagging and parsing, against the libraries that one would otherwise use.

Each contestant is a whole process on one core, start-up included. The peers run from this same file.
"""

import argparse
import gzip
import json
import os
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from timing import DISCOFRAME, best_of, cost, data_folder


def text_of(path):
    return (gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()).decode()


def peer_conllu(folder):
    import conllu

    for path in folder.iterdir():
        conllu.parse(text_of(path))


def peer_ptb(folder):
    from nltk import Tree

    for path in folder.iterdir():
        for tree in Tree.fromstring(f"(FILE {text_of(path)})"):
            tree.pos()


def peer_tags(path):
    import nltk

    tagger, lemmatiser = nltk.PerceptronTagger(), nltk.WordNetLemmatizer()
    classes = {"N": "n", "V": "v", "J": "a", "R": "r"}
    for line in path.read_text("utf-8").splitlines():
        for sentence in json.loads(line)["sentences"]:
            for word, tag in tagger.tag(sentence.split()):
                if tag[0] in classes:
                    lemmatiser.lemmatize(word.lower(), classes[tag[0]])


def peer_trees(path):
    import stanza

    pipeline = stanza.Pipeline("en", processors="tokenize,pos,constituency", download_method=None, verbose=False)
    pipeline.bulk_process([json.loads(line)["text"] for line in path.read_text("utf-8").splitlines()])


PEERS = {"conllu": peer_conllu, "ptb": peer_ptb, "tags": peer_tags, "trees": peer_trees}


def peer(name, path):
    return [sys.executable, __file__, "--peer", name, path]


def library(call, path):
    return [sys.executable, "-c", f"import sys, discoframe as df\nfor _ in df.{call}: pass", path]


def show(title, costs):
    print(title)
    for name, each in costs.items():
        print(f"  {name:12} {each.seconds:6.2f} s  {costs['peer'].seconds / each.seconds:5.1f} times the peer's speed")


def compare(rounds, scratch):
    import discoframe as df

    gum = data_folder() / "gum" / "train"
    for kind, other in (("conllu", "conllu.parse"), ("ptb", "nltk.Tree")):
        commands = {"peer": peer(kind, gum / kind), "library": library("read_documents(sys.argv[1])", gum / kind)}
        show(f"Reading GUM's {kind} files, against {other}", best_of(rounds, commands))

    split = [{"sentences": [" ".join(s.words) for s in d.sentences]} for d in df.read_documents(gum / "conllu")]
    (path := scratch / "sentences.jsonl").write_text("".join(json.dumps(each) + "\n" for each in split))
    quiet = ["--jobs", 1, "-o", scratch / "out.jsonl"]
    commands = {
        "peer": peer("tags", path),
        "command": [*DISCOFRAME, "annotate", path, "--layer", "pos", "--layer", "lemma", *quiet],
        "library": library("annotate(sys.argv[1], ['pos', 'lemma'], jobs=1)", path),
    }
    words = sum(len(sentence.split()) for each in split for sentence in each["sentences"])
    show(f"Tags and lemmas of {words:,} tokens, against NLTK", best_of(rounds, commands))

    texts = [each.text for each in df.read_documents(data_folder() / "gum" / "dev" / "conllu")]
    (path := scratch / "texts.jsonl").write_text("".join(json.dumps({"text": text}) + "\n" for text in texts))
    trim = [*DISCOFRAME, "mine", path, "--filter", "syntax", *quiet]
    costs = {
        "peer": cost(*peer("trees", path)),
        "every tree": cost(
            "env", f"DISCOFRAME_CACHE={scratch}/all", *DISCOFRAME, "annotate", path, "--layer", "tree", *quiet
        ),
        "trim": cost(*trim),
        "trim again": cost(*trim),
    }
    show(f"Parsing {len(texts)} documents, against Stanza on all their text", costs)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--peer", nargs=2, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.peer:
        PEERS[arguments.peer[0]](Path(arguments.peer[1]))
        return
    with TemporaryDirectory() as scratch:
        os.environ["DISCOFRAME_CACHE"] = scratch
        compare(arguments.rounds, Path(scratch))


if __name__ == "__main__":
    main()

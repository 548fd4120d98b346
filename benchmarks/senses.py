"""Accuracy and speed of the sense annotators on Senseval-2 and SemEval-2007, beside NLTK's `lesk`.

Every system is given the gold lemmas and tags, labels every noun, verb, adjective and adverb, and is
scored on the words that have a key. Speeds are in CPU time with WordNet loaded and NLTK's own caches
full, the best of five. The last line times whole processes, from an empty cache of annotations.
"""

import argparse
import json
import os
import sys
import time
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

from defusedxml.ElementTree import parse
from nltk.corpus import wordnet
from nltk.wsd import lesk
from scipy.stats import binomtest
from timing import DISCOFRAME, cost, data_folder

import discoframe as df
from discoframe_plugins.annotators.senses.first_sense import FirstSenseAnnotator
from discoframe_plugins.annotators.senses.gloss_overlap import GlossOverlapAnnotator

SETS = ("senseval2", "semeval2007")
CLASSES = {"NOUN": "n", "VERB": "v", "ADJ": "a", "ADV": "r"}
LESK = f"""
import json, sys
from nltk.corpus import wordnet
from nltk.wsd import lesk
for line in open(sys.argv[1]):
    tokens = json.loads(line)["sentences"][0]["tokens"]
    words = [token["text"] for token in tokens]
    tagged = [(token["lemma"], {CLASSES}.get(token["pos"])) for token in tokens]
    print([lesk(words, lemma, synsets=wordnet.synsets(lemma, pos)) for lemma, pos in tagged if pos])
"""


def read_set(folder):
    """The sentences with their gold layers, and each token's right synsets, or None."""
    lines = (folder / f"{folder.name}.gold.key.txt").read_text().splitlines()
    keys = {id: {wordnet.lemma_from_key(key).synset() for key in rest} for id, *rest in map(str.split, lines)}
    sentences, gold = [], []
    for words in parse(folder / f"{folder.name}.data.xml").iter("sentence"):
        # A compound is one token here, so the words are placed as sentences are.
        placed = df.Document.from_sentences("", [word.text for word in words])
        layers = {name: [word.get(name) for word in words] for name in ("lemma", "pos")}
        sentences.append(df.Sentence(0, len(placed.text), placed.text, {"token": placed.bounds, **layers}))
        gold += [keys.get(word.get("id")) for word in words]
    return sentences, gold


def ours(annotator):
    return lambda sentences: [sense for found in annotator.annotate(sentences, {"sense"}) for sense in found["sense"]]


def nltk_lesk(sentences):
    """Its own `pos` argument would leave out satellite adjectives, so it is given the candidates."""
    return [
        lesk(words, lemma, synsets=wordnet.synsets(lemma, CLASSES[tag])) if tag in CLASSES else None
        for sentence in sentences
        for words in [sentence.words]
        for lemma, tag in zip(sentence.layer("lemma"), sentence.layer("pos"), strict=True)
    ]


def as_synset(answer):
    """NLTK resolves our names, so that the scoring owes nothing to our index."""
    if not isinstance(answer, str):
        return answer
    lemma, pos, number = answer.rsplit("#", 2)
    return wordnet.synset_from_pos_and_offset(pos, wordnet._lemma_pos_offset_map[lemma][pos][int(number) - 1])


def marks(answers, gold):
    return [as_synset(answer) in right for answer, right in zip(answers, gold, strict=True) if right]


def seconds(system, sentences):
    started = time.process_time()
    system(sentences)
    return time.process_time() - started


def compare(sets):
    systems = {
        "first-sense": ours(FirstSenseAnnotator()),
        "gloss-overlap": ours(GlossOverlapAnnotator()),
        "gloss-overlap:prior=0": ours(GlossOverlapAnnotator(prior=0)),
        "NLTK lesk": nltk_lesk,
    }
    everything = [sentence for sentences, _ in sets.values() for sentence in sentences]
    words = sum(tag in CLASSES for sentence in everything for tag in sentence.layer("pos"))
    right, speed = {}, {}
    print(f"{'':24}{SETS[0]:>12}{SETS[1]:>13}{'words/s':>10}")
    for name, system in systems.items():
        right[name] = [marks(system(sentences), gold) for sentences, gold in sets.values()]
        speed[name] = words / min(seconds(system, everything) for _ in range(5))
        first, second = (100 * sum(own) / len(own) for own in right[name])
        print(f"{name:24}{first:12.1f}{second:13.1f}{speed[name]:10,.0f}")
    for name, own, baseline in zip(SETS, right["gloss-overlap"], right["first-sense"], strict=True):
        gains = [a - b for a, b in zip(own, baseline, strict=True) if a != b]
        p = binomtest(gains.count(1), len(gains)).pvalue
        print(f"{name}: of {len(own):,}, {gains.count(1)} won and {gains.count(-1)} lost to first sense (p = {p:.2f})")
    print(f"gloss-overlap is {speed['gloss-overlap'] / speed['NLTK lesk']:.1f} times as fast as lesk")
    compare_processes(everything)


def compare_processes(sentences):
    with TemporaryDirectory() as folder:
        os.environ["DISCOFRAME_CACHE"] = folder
        path = Path(folder, "sentences.jsonl")
        with path.open("w") as file:
            for number, sentence in enumerate(sentences):
                layers = {name: [values] for name, values in sentence.layers.items()}
                document = df.Document.from_sentences(str(number), [sentence.text], **layers)
                print(json.dumps(document.to_dict()), file=file)
        own, peer = [], []
        for _ in range(4):
            own.append(cost(*DISCOFRAME, "annotate", path, "--layer", "sense", "--jobs", "1").seconds)
            Path(folder, "annotations.sqlite").unlink()
            peer.append(cost(sys.executable, "-c", LESK, path).seconds)
    print(f"processes: annotate {min(own[1:]):.1f} s ({own[0]:.1f} s when it indexes WordNet), lesk {min(peer):.1f} s")


def grid(sentences, gold):
    for window, prior in product((3, 5, 9, 15), (0, 0.5, 1, 1.5, 2, 3)):
        right = marks(ours(GlossOverlapAnnotator(window=window, prior=prior))(sentences), gold)
        print(f"window {window:2}  prior {prior:3}  {100 * sum(right) / len(right):.2f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--grid", action="store_true", help="try windows and priors, on Senseval-2 alone")
    arguments = parser.parse_args()
    sets = {name: read_set(data_folder() / "wsd" / name) for name in SETS}
    if arguments.grid:
        grid(*sets["senseval2"])
    else:
        compare(sets)


if __name__ == "__main__":
    main()

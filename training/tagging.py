"""Training the small tagger: a dictionary from WordNet, and an averaged perceptron for each pass."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from fnmatch import fnmatchcase
from typing import Any

import gum
import numba
import numpy as np
from numpy.typing import NDArray
from sources import CONFIG, data

import discoframe as df
from discoframe_plugins.annotators.small_tagger.features import Dictionary, Text, naming_the_word
from discoframe_plugins.annotators.small_tagger.spelling import spellings
from discoframe_plugins.annotators.small_tagger.tagger import Pass, Tagger
from discoframe_plugins.nltk_packages import WORDNET, read

Array = NDArray[Any]
Readings = dict[str, tuple[int, int]]

PARTS = {"1": "noun", "2": "verb", "3": "adj", "4": "adv", "5": "adj"}
READINGS = ("noun", "nouns", "verb", "verbs", "verbed", "verbing", "adj", "adv")
FOLDS = 4
OFTEN = 15


def lines(name: str) -> list[list[str]]:
    return [line.split() for line in read(WORDNET, name).decode().splitlines() if not line.startswith(" ")]


def inflected(lemma: str, part: str, irregular: Mapping[str, Sequence[str]]) -> Iterator[tuple[str, str]]:
    """Each form of a lemma, with its reading."""
    yield lemma, part
    stem = re.sub(r"(?<=[^aeiou])y$", "i", lemma)
    if part in ("noun", "verb"):
        yield stem + ("es" if re.search(r"(s|x|z|ch|sh|[^aeiou]y)$", lemma) else "s"), part + "s"
    forms = list(irregular.get(lemma, ()))
    if part == "verb":
        if not any(form.endswith("ing") for form in forms):
            forms.append(re.sub(r"(?<=[^e])e$", "", lemma) + "ing")
        for form in [*forms, stem.removesuffix("e") + "ed"]:
            yield form, "verbing" if form.endswith("ing") else "verbs" if form.endswith("s") else "verbed"
    elif part == "noun":
        yield from ((form, "nouns") for form in forms)


def readings() -> Readings:
    """Two codes for each form. Nouns that WordNet never counted in text are left out: new words pass for nouns."""
    counts: Counter[tuple[str, str]] = Counter()
    for key, _, count in lines("cntlist.rev"):
        lemma, _, rest = key.partition("%")
        counts[lemma, PARTS[rest[0]]] += int(count)
    weights: dict[str, Any] = defaultdict(Counter)
    for part in ("noun", "verb", "adj", "adv"):
        irregular = defaultdict(list)
        for form, *lemmas in lines(f"{part}.exc"):
            for lemma in lemmas:
                irregular[lemma].append(form)
        for lemma, _, senses, *_ in lines(f"index.{part}"):
            for form, reading in inflected(lemma, part, irregular) if lemma.isalpha() and len(lemma) > 1 else ():
                # A verb's count is shared among more forms than a noun's.
                share = 0.3 if part == "verb" or reading == "nouns" else 0.8
                weights[form][reading] += share * (counts[lemma, part] + 0.3 * min(int(senses), 3))
    entries = {}
    for form, found in weights.items():
        if found.total() > 0.75 or found.keys() - {"noun", "nouns"}:
            (first, most), (second, fewer) = [*found.most_common(2), (None, 0)][:2]
            rival = 0 if second is None else 1 + READINGS.index(second) + 8 * (fewer < most / 8)
            entries[form] = 1 + 17 * READINGS.index(first) + rival, 1 + READINGS.index(first)
    return entries


def dictionary(known: Readings, sentences: Sequence[df.Sentence], tags: list[str]) -> Dictionary:
    """A word that was seen often, and nearly always with one tag, is given that tag."""
    seen: dict[int, Counter[str]] = defaultdict(Counter)
    for sentence in sentences:
        for word, tag in zip(spellings(sentence.words)[:, 0].tolist(), sentence.layer("pos"), strict=True):
            seen[word][tag] += 1
    entries = {word: [*codes, 0] for word, codes in zip(spellings(known)[:, 0].tolist(), known.values(), strict=True)}
    for word, counts in seen.items():
        [(tag, count)] = counts.most_common(1)
        # WordNet may know of a reading that this little text lacks.
        if count >= OFTEN and count >= 0.99 * counts.total() and (word not in entries or count >= 5 * OFTEN):
            entries.setdefault(word, [0, 0, 0])[2] = 1 + tags.index(tag)
    words = sorted(entries)
    return Dictionary(np.array(words, np.uint32), np.array([entries[word] for word in words], np.uint8))


@numba.njit  # type: ignore[untyped-decorator]
def perceptron(
    rows: Array, shown: Array, tags: Array, order: Array, weights: Array, sums: Array, step: int, margin: int
) -> int:
    """One pass in whole numbers. `sums` holds each update times its step, from which the mean weights follow."""
    for word in order:
        step += 1
        scores = np.zeros(weights.shape[1], np.int64)
        for row in rows[word][shown[word]]:
            for tag in range(len(scores)):
                scores[tag] += weights[row, tag]
        scores[tags[word]] -= margin
        best = np.argmax(scores)
        if best != tags[word]:
            for row in rows[word][shown[word]]:
                weights[row, tags[word]] += 1
                weights[row, best] -= 1
                sums[row, tags[word]] += step
                sums[row, best] -= step
    return step


def fit_pass(stage: int, text: Text, gold: Array, chosen: Array, size: int, options: Mapping[str, Any]) -> Pass:
    """Features are hidden at random, the word itself most of all, so that the rest must learn to do without."""
    slots, rows, counts = np.unique(text.slots(stage, text.places[chosen]).T, return_inverse=True, return_counts=True)
    rows = rows.reshape(chosen.sum(), -1)
    weights, sums, step = np.zeros((len(slots), size), np.int64), np.zeros((len(slots), size), np.int64), 0
    random, common = np.random.default_rng(0), counts[rows] > 1
    for _ in range(options["passes"]):
        shown = common & (random.random(rows.shape) > options["dropout"])
        shown &= ~(naming_the_word(stage) & (random.random(len(rows)) * (1 + counts[rows[:, 1]]) < 1)[:, None])
        order = random.permutation(len(rows))
        step = perceptron(rows, shown, gold[chosen], order, weights, sums, step, options["margin"])
    mean = weights - sums / step
    values = np.rint(mean * 127 / np.abs(mean).max()).astype(np.int8) * (np.abs(mean) >= options["smallest_weight"])
    rows, columns = values.nonzero()
    return Pass.of(stage, slots[rows] * np.uint32(size) + columns.astype(np.uint32), values[rows, columns], size)


def train(documents: Sequence[df.Document], known: Readings, options: Mapping[str, Any]) -> Tagger:
    """The second pass learns from first passes that had not seen its documents, as will be so in use."""
    sentences = [(number, sentence) for number, document in enumerate(documents) for sentence in document.sentences]
    names, gold = np.unique([tag for _, sentence in sentences for tag in sentence.layer("pos")], return_inverse=True)
    folds = np.array([number % FOLDS for number, sentence in sentences for _ in sentence.layer("pos")])
    tags = names.tolist()
    words = dictionary(known, [sentence for _, sentence in sentences], tags)
    text = Text.of([sentence.words for _, sentence in sentences], words)
    guessed, open_words = text.fixed.copy(), text.fixed < 0
    for fold in range(FOLDS):
        first = fit_pass(0, text, gold, open_words & (folds != fold), len(tags), options)
        first.improve(text, guessed, np.flatnonzero(open_words & (folds == fold)))
    text.note(guessed, tags)
    return Tagger(tags, words, [fit_pass(stage, text, gold, open_words, len(tags), options) for stage in (0, 1)])


def tagger() -> bytes:
    split, options = data(CONFIG["gum"]["folder"]), CONFIG["tagger"]
    sources = filter(gum.is_source, gum.names(split))
    names = [name for name in sources if not any(fnmatchcase(name, pattern) for pattern in options["without"])]
    return train(list(df.read_documents([gum.conllu(split, name) for name in names])), readings(), options).to_bytes()

"""Peers that train and apply light classifiers."""

import os
import pickle
import subprocess
from itertools import islice
from pathlib import Path

from timing import clock

from peers.files import examples, joined, peer, rows, write


@peer("Vowpal Wabbit")
def vowpal_wabbit(path, output):
    from vowpalwabbit import Workspace

    escape, data, labels = str.maketrans(":|", ";/"), Path(f"{output}.txt"), {}
    with clock():
        with data.open("w", encoding="utf-8") as file:
            for left, right, label in examples(path):
                sides = (" ".join(words).translate(escape) for words in (left, right))
                file.write("{} |l {} |r {}\n".format(labels.setdefault(label, len(labels) + 1), *sides))
        Workspace(f"--oaa {len(labels)} -q lr -b 22 -d {data} -f {output} --quiet").finish()


@peer("MultinomialNB")
def hashed_naive_bayes(path, output):
    from sklearn.feature_extraction import FeatureHasher
    from sklearn.naive_bayes import MultinomialNB

    hasher, model = FeatureHasher(2**22, input_type="string", alternate_sign=False), MultinomialNB(alpha=0.25)
    remaining = examples(path)
    with clock():
        while batch := list(islice(remaining, 20_000)):
            features = hasher.transform([f"{a} {b}" for a in left for b in right] for left, right, _ in batch)
            model.partial_fit(features, [label for *_, label in batch], classes=["cause", "contrast", "no-relation"])
        output.write_bytes(pickle.dumps(model))


@peer("LinearSVC")
def linear_svm(path, output):
    import linear
    import sklearn.feature_extraction.text
    import sklearn.pipeline
    import sklearn.svm  # noqa: F401 (these three would be imported on the clock)

    with clock():
        linear.linear_svm(path, output)


@peer("LinearSVC")
def linear_svm_folds(path, output):
    """Five folds by document and a final model, with neither intervals nor a report."""
    from linear import features, read
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.metrics import classification_report
    from sklearn.model_selection import GroupKFold, cross_val_predict
    from sklearn.pipeline import make_pipeline
    from sklearn.svm import LinearSVC

    model = make_pipeline(TfidfVectorizer(analyzer=features, min_df=2, sublinear_tf=True), LinearSVC(C=0.3))
    with clock():
        pairs, labels = read(path)
        predicted = cross_val_predict(model, pairs, labels, groups=[pair["doc"] for pair in pairs], cv=GroupKFold(5))
        scores = classification_report(labels, predicted, zero_division=0)
        output.write_bytes(pickle.dumps((scores, model.fit(pairs, labels))))


@peer("LinearSVC")
def linear_svm_suite(folder, output):
    """A model and its scores for each corpus, with neither intervals nor a report."""
    from linear import features, read
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.metrics import classification_report
    from sklearn.pipeline import make_pipeline
    from sklearn.svm import LinearSVC

    with clock(), output.open("wb") as file:
        for corpus in sorted(folder.iterdir()):
            model = make_pipeline(TfidfVectorizer(analyzer=features, min_df=2, sublinear_tf=True), LinearSVC(C=0.3))
            pairs, labels = read(corpus / "dev.jsonl")
            predicted = model.fit(*read(corpus / "train.jsonl")).predict(pairs)
            pickle.dump((classification_report(labels, predicted, zero_division=0), model), file)


class Icsiboost:
    """The files and the command of github.com/benob/icsiboost, for 300 rounds on n-grams up to 3."""

    ROUNDS, NGRAM = 300, 3

    def __init__(self, program, stem, labels):
        self.stem, self.labels, self.numbers = stem, labels, {}
        self.command = [program, "-S", stem, "-n", str(self.ROUNDS), "-N", "ngram", "-W", str(self.NGRAM)]
        names = ", ".join(f"l{number}" for number in range(len(labels)))
        stem.with_suffix(".names").write_text(f"{names}.\nleft: text.\nright: text.\n")

    def lines(self, examples):
        """Words become numbers, since commas, stops and `#` mean something in its format."""
        for *spans, label in examples:
            fields = [" ".join(str(self.numbers.setdefault(word, len(self.numbers))) for word in s) for s in spans]
            yield f"{fields[0] or '?'}, {fields[1] or '?'}, l{self.labels.index(label)}.\n"

    def training(self, examples):
        """The command that trains on these `(left words, right words, label)`."""
        self.stem.with_suffix(".data").write_text("".join(self.lines(examples)))
        return self.command


@peer("icsiboost")
def icsiboost(path, output):
    with clock():
        found = list(examples(path))
        program = Icsiboost(os.environ.get("ICSIBOOST", "icsiboost"), output.with_suffix(""), [*{e[2] for e in found}])
        subprocess.run(program.training(found), capture_output=True, check=True)


@peer("TF-IDF, logistic")
def tfidf_train(path, output):
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline

    with clock():
        pairs, model = list(rows(path)), make_pipeline(TfidfVectorizer(), LogisticRegression())
        output.write_bytes(pickle.dumps(model.fit(joined(pairs), [pair["label"] for pair in pairs])))


@peer("TF-IDF, logistic")
def tfidf_predict(path, output, model):
    model, pairs = pickle.loads(model.read_bytes()), list(rows(path))
    with clock():
        scores = model.predict_proba(joined(pairs))
    labels = model.classes_.tolist()
    scored = zip(pairs, scores.tolist(), strict=True)
    write(output, (pair | {"scores": dict(zip(labels, row, strict=True))} for pair, row in scored))


@peer("TF-IDF, logistic")
def tfidf_predict_singly(path, output, model):
    model, pairs = pickle.loads(model.read_bytes()), list(rows(path))
    with clock():
        for pair in pairs:
            model.predict_proba(joined([pair]))


@peer("TF-IDF, logistic")
def tfidf_evaluate(path, output, model):
    """It gives no intervals."""
    import sklearn.feature_extraction.text
    import sklearn.linear_model
    import sklearn.pipeline  # noqa: F401 (these three would be imported on the clock)
    from sklearn.metrics import classification_report

    with clock():
        pairs = list(rows(path))
        predicted = pickle.loads(model.read_bytes()).predict(joined(pairs))
        output.write_text(classification_report([pair["label"] for pair in pairs], predicted, zero_division=0))

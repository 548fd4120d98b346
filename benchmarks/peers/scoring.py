"""Peers that score files of predictions. They check no row against the gold."""

from timing import clock

from peers.files import peer


@peer("pandas, scikit-learn")
def sklearn_report(folder, output):
    """It gives no intervals."""
    import pandas as pd
    from sklearn.metrics import classification_report

    with clock():
        gold, found = pd.read_csv(folder / "gold.csv"), pd.read_csv(folder / "a.csv")
        output.write_text(classification_report(gold["label"], found["predicted"], zero_division=0))


@peer("pandas, SciPy")
def scipy_comparison(folder, output):
    """As many resamples and swaps of whole documents, for accuracy alone."""
    import pandas as pd
    from scipy.stats import bootstrap, permutation_test

    def share(right, sizes, axis):
        return right.sum(axis) / sizes.sum(axis)

    def difference(first, second, axis):
        return (first - second).sum(axis)

    with clock():
        gold = pd.read_csv(folder / "gold.csv")
        systems = [pd.read_csv(folder / name)["predicted"] == gold["label"] for name in ("a.csv", "b.csv")]
        right, sizes = [each.groupby(gold["doc"]).sum() for each in systems], gold.groupby("doc").size()
        found = [bootstrap((each, sizes), share, n_resamples=1000, paired=True, method="percentile") for each in right]
        test = permutation_test(right, difference, permutation_type="samples", n_resamples=2000)
        output.write_text(repr([test.pvalue, *(each.confidence_interval for each in found)]))


@peer("scikit-learn")
def sklearn_token_scores(path, output):
    from sklearn.metrics import precision_recall_fscore_support

    def opens_unit():
        return ["Seg=B-seg" in line for line in path.read_text("utf-8").splitlines() if line[:1].isdigit()]

    with clock():
        output.write_text(repr(precision_recall_fscore_support(opens_unit(), opens_unit(), average="binary")))

"""Print Table 2 of Blair-Goldensohn et al. (2007), and its chi-square test of Opt against Seg.

The test compares the right and wrong answers of the three classifiers together. The paper tests on equally many
pairs of each label, so a task counts as twice the pairs of its rarer label, at its balanced accuracy.
Chi-square treats the two models' answers as independent, which they are not, so a paired test follows it.
"""

from pathlib import Path

import numpy as np
from scipy.stats import chi2_contingency

import discoframe as df


def right_and_wrong(row):
    pairs = 2 * min(label["support"] for label in row["per_label"].values())
    right = round(row["accuracy"] * pairs)
    return right, pairs - right


def main():
    results = df.run(Path(__file__).with_name("table2.toml"))
    for test in results.config["evaluation"]["test"]:
        opt, seg = ([row for row in results.rows if (row["cell"], row["test"]) == (cell, test)] for cell in (0, 1))
        print(f"{test:26}  Opt   Seg    pairs  trained on")
        for one, other in zip(opt, seg, strict=True):
            scores = f"{100 * one['accuracy']:5.1f} {100 * other['accuracy']:5.1f}"
            print(f"  {one['task']:24}{scores} {one['pairs']:8,} {one['trained_on']:11,}")
        found = chi2_contingency([np.sum(list(map(right_and_wrong, rows)), axis=0) for rows in (opt, seg)])
        print(f"  chi-square {found.statistic:.2f}, p = {found.pvalue:.2f}")
        difference, p = results.compare(1, 0, test=test)
        print(f"  paired by document: {100 * difference:+.2f} points, p = {p:.2g}\n")


if __name__ == "__main__":
    main()

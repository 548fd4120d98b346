"""Tables 2 and 3 of Sporleder (2008) on GUM, beside the paper's figures, and a test of each of its conclusions."""

import argparse
import csv
from pathlib import Path

import discoframe as df

HERE = Path(__file__).parent

SETTINGS = {"n ≤ 3": (False, 3), "n ≤ 4": (False, 4), "sparse n ≤ 3": (True, 3), "sparse n ≤ 4": (True, 4)}

COMPARISONS = [
    ("lemmas", "content lemmas"),
    ("words, no punctuation", "words, no punctuation or stop words"),
    ("words", "words, no punctuation"),
    ("lemmas", "words"),
    ("stems", "words"),
    ("lemmas", "senses"),
    ("lemmas, no punctuation", "senses"),
    ("lemmas", "hypernyms, level 1"),
    ("lemmas, no punctuation", "hypernyms, level 1"),
    ("senses", "hypernyms, level 1"),
    ("senses", "hapaxes to hypernyms"),
    ("hapaxes to hypernyms", "hypernyms, level 1"),
    ("hapaxes to hypernyms", "hapaxes to a placeholder"),
    ("hypernyms, chosen level", "senses"),
    ("hypernyms, chosen level", "hypernyms, level 1"),
    ("hapaxes to the chosen level", "hapaxes to hypernyms"),
]


def show(title, header, rows):
    print(f"\n{title}\n")
    for cells in (header, ["---", *["---:"] * (len(header) - 1)], *rows):
        print(f"| {' | '.join(cells)} |")


def beside(ours, theirs):
    return [f"{one} ({other})" for one, other in zip(ours, theirs, strict=True)] if theirs else ours


def sparseness(results, paper):
    def figures(counts):
        ratios = f"{100 * counts.type_token_ratio:.1f}", f"{100 * counts.hapax_token_ratio:.1f}"
        return [f"{counts.types:,}", f"{counts.tokens:,}", ratios[0], f"{counts.hapaxes:,}", ratios[1]]

    for name, row in paper.items():
        views = df.encode(results.outcomes[0].pairs, row["encoder"], annotators=results.config["annotators"])
        theirs = row["types"] and figures(df.Sparseness(*(int(row[key]) for key in ("types", "tokens", "hapaxes"))))
        yield [name, *beside(figures(df.Sparseness.of(views)), theirs)]


def cells_by_name(results, paper):
    """Each encoding's cell numbers, in the order of SETTINGS."""
    keys = "model.encoders", "model.classifier.sparse", "model.classifier.ngram"
    numbers = {tuple(cell["settings"][key] for key in keys): cell["cell"] for cell in results.cells}
    return {name: [numbers[row["encoder"], *setting] for setting in SETTINGS.values()] for name, row in paper.items()}


def accuracies(results, paper):
    for name, cells in cells_by_name(results, paper).items():
        theirs = paper[name]["types"] and [f"{float(paper[name][setting]):.1f}" for setting in SETTINGS]
        yield [name, *beside([f"{100 * results.rows[cell]['accuracy']:.1f}" for cell in cells], theirs)]


def differences(results, paper):
    cells = cells_by_name(results, paper)
    for first, second in COMPARISONS:
        row = [f"{first} − {second}"]
        for one, other in zip(cells[first], cells[second], strict=True):
            difference, p = results.compare(one, other)
            row.append(f"{100 * difference:+.1f} ({'<0.01' if p < 0.01 else f'{p:.2f}'})")
        yield row


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("-o", "--output", help="also write the run's results, report and model to this folder")
    parser.add_argument("--repeats", type=int, help="fewer runs of ten folds, for a quick look")
    parser.add_argument("--seed", type=int, help="another sample of pairs, and other folds")
    parser.add_argument("--jobs", type=int, help="the number of workers")
    arguments = parser.parse_args()
    settings = {"evaluation.repeats": arguments.repeats, "seed": arguments.seed, "jobs": arguments.jobs}
    with (HERE / "paper.tsv").open(encoding="utf-8") as file:
        paper = {row["name"]: row for row in csv.DictReader(file, delimiter="\t")}
    given = {key: value for key, value in settings.items() if value is not None}
    results = df.run(HERE / "experiment.toml", arguments.output, settings=given)
    columns = ["Encoding", "Types", "Tokens", "Types, %", "Hapaxes", "Hapaxes, %"]
    show("Table 2: sparseness (the paper's in brackets)", columns, sparseness(results, paper))
    show("Table 3: accuracy, % (the paper's in brackets)", ["Encoding", *SETTINGS], accuracies(results, paper))
    show("Differences in points (p in brackets)", ["Comparison", *SETTINGS], differences(results, paper))


if __name__ == "__main__":
    try:
        main()
    except df.DiscoFrameError as error:
        raise SystemExit(f"error: {error}") from None

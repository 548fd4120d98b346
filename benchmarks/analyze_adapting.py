"""What `train --from default` gains on a genre that the packaged model never saw, and what it loses elsewhere."""

import sys
from pathlib import Path

from timing import data_folder

import discoframe as df

sys.path.insert(0, str(Path(__file__).parents[1] / "training"))
import gum

GENRES, SIZES = ("vlog", "whow"), (2, 6)


def f1(model, paths):
    return 100 * df.evaluate_parser(model, paths, threshold=0.3).f1


if __name__ == "__main__":
    gold = data_folder() / "gum" / "train" / "pdtb" / "gold"
    elsewhere = [gold / name for name in gum.source_names(held_out=True)]
    print(f"{'genre':8}{'documents':>10}{'F1 there':>10}{'elsewhere':>11}")
    for genre in GENRES:
        paths = sorted(gold.glob(f"GUM_{genre}_*"))
        for size in (0, *SIZES):
            model = df.train_parser(paths[:size], start="default", jobs=1) if size else "default"
            print(f"{genre:8}{size:10}{f1(model, paths[max(SIZES) :]):10.1f}{f1(model, elsewhere):11.1f}", flush=True)

"""Build the packaged models from config.toml. README.md says what it needs, and how long it takes."""

import argparse
from pathlib import Path
from random import Random

import annotated
import raw
import written
from pages import pages
from sources import CONFIG, HERE, with_sentences
from student import student
from teacher import teacher

import discoframe as df
from discoframe_plugins.parsers.neural import fitting, rehearsal

PACKAGED = HERE.parent / "plugins" / "discoframe_plugins" / "english"


def package(state: df.State, folder: Path) -> None:
    calibrated = fitting.with_calibration(state, annotated.held_out())
    finished = {**calibrated, "english_only": True, rehearsal.KEY: rehearsal.packed(_rehearsal_text())}
    print(f"{folder}: saved")


def _rehearsal_text() -> list[df.Document]:
    random, settings = Random(CONFIG["seed"]), CONFIG["rehearsal"]
    examples = [*written.sentences(), *written.connectives(), *written.filled_frames(2, random, gum_share=0)]
    return with_sentences([*raw.passages(settings["shares"], settings["words"], random), *pages(examples, random)])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", default=["accurate", "default"], help="accurate, default, or both")
    parser.add_argument("-o", "--output", type=Path, default=PACKAGED)
    parser.add_argument("--work", type=Path, default=HERE.parent / "build" / "model", help="where stages are kept")
    arguments = parser.parse_args()
    taught = teacher(arguments.work)
    if "accurate" in arguments.models:
        package(taught, arguments.output / "accurate")
    if "default" in arguments.models:
        package(student(arguments.work, taught), arguments.output / "default")

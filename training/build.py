"""Build the packaged models from config.toml. README.md says what it needs, and how long it takes."""

import argparse
from pathlib import Path
from random import Random

import annotated
import raw
import tagging
import written
from pages import pages
from sources import CONFIG, HERE, with_sentences
from student import student
from teacher import teacher

import discoframe as df
from discoframe.stages.engine import Engine
from discoframe.stages.parse import plan_parsing
from discoframe_plugins.parsers.neural import fitting, rehearsal
from discoframe_plugins.parsers.neural.fitted import FittedParser

PACKAGED = HERE.parent / "plugins" / "discoframe_plugins" / "english"


def package(state: df.State, folder: Path) -> None:
    calibrated = fitting.with_calibration(state, annotated.held_out())
    finished = {**calibrated, "english_only": True, rehearsal.KEY: rehearsal.packed(_rehearsal_text())}
    finished["thresholds"] = fitting.THRESHOLDS | {"implicit": CONFIG["implicit_threshold"]}
    shape = {**state["shape"], "vectors": None if "model" in state["shape"] else CONFIG["student"]["vectors"]}
    engine = Engine(df.Registry(installed=False), jobs=1)
    parser = engine.build(df.Parser, {"use": "neural", **shape})
    df.ParserModel(parser, FittedParser(finished), plan_parsing(engine, parser)).save(folder)
    print(f"saved {folder}")


def _rehearsal_text() -> list[df.Document]:
    random, settings = Random(CONFIG["seed"]), CONFIG["rehearsal"]
    examples = [*written.sentences(), *written.connectives(), *written.filled_frames(2, random, gum_share=0)]
    return with_sentences([*raw.passages(settings["shares"], settings["words"], random), *pages(examples, random)])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", default=["tagger", "accurate", "default"], help="by default, all three")
    parser.add_argument("-o", "--output", type=Path, default=PACKAGED)
    parser.add_argument("--work", type=Path, default=HERE.parent / "build" / "model", help="where stages are kept")
    arguments = parser.parse_args()
    if "tagger" in arguments.models:
        arguments.output.mkdir(parents=True, exist_ok=True)
        (arguments.output / "tagger.safetensors").write_bytes(tagging.tagger())
    if "accurate" in arguments.models:
        package(teacher(arguments.work), arguments.output / "accurate")
    if "default" in arguments.models:
        package(student(arguments.work, teacher(arguments.work)), arguments.output / "default")

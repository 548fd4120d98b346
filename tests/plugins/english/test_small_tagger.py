import subprocess
import sys
from pathlib import Path

import numpy as np

import discoframe as df

ROOT = Path(__file__).parents[3]
FOLDER = ROOT / "plugins" / "discoframe_plugins" / "english"


def test_the_tagger_is_mostly_right_on_genres_that_it_never_saw(data):
    documents = list(df.read_documents(data / "gum" / "train" / "conllu" / "GUM_bio_[a-g]*"))
    untagged = [df.Document(d.id, d.text, {name: d.layers[name] for name in ("sentence", "token")}) for d in documents]
    tagged = df.annotate(untagged, "pos", annotators="small-tagger", jobs=1)
    ours, gold = (np.concatenate([tags for d in each for tags in d.layers["pos"]]) for each in (tagged, documents))
    assert (ours == gold).mean() > 0.93


def test_building_the_tagger_again_gives_the_same_weights(data, wordnet, tmp_path):
    command = [sys.executable, ROOT / "training" / "build.py", "tagger", "-o", tmp_path]
    subprocess.run(command, check=True, capture_output=True)
    assert (tmp_path / "tagger.safetensors").read_bytes() == (FOLDER / "tagger.safetensors").read_bytes()

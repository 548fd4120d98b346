from pathlib import Path

import pytest

import discoframe as df


@pytest.fixture(scope="session")
def plugin():
    return Path(__file__).with_name("cue_words.py")


@pytest.fixture
def registry(plugin):
    return df.Registry([plugin])


@pytest.fixture(scope="session")
def marked():
    """Documents of a sentence for each cue, with its relation."""

    def make(count, cues, prefix="d"):
        documents = []
        for number in range(count):
            sides = [
                (f"The {prefix} boat {number} {n} sank", f"plank {prefix} {number} {n} broke") for n in range(len(cues))
            ]
            text = " ".join(f"{left} {cue} {right}." for (left, right), cue in zip(sides, cues, strict=True))
            relations = [
                {"left": left, "right": right, "cue": cue, "label": label, "type": "explicit"}
                for (left, right), (cue, label) in zip(sides, cues.items(), strict=True)
            ]
            documents.append({"id": f"{prefix}{number}", "text": text, "relations": relations})
        return documents

    return make

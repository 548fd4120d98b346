"""The options of `neural`."""

from attrs import frozen

import discoframe as df


@frozen(kw_only=True)
class Options:
    model: str | None = df.option(
        None,
        "An encoder on the Hugging Face Hub, or its folder. By default, a small network that runs without PyTorch.",
    )
    vectors: str | None = df.option(None, "For the small network: an encoder whose word embeddings it starts from.")
    width: int = df.option(128, "The length of a word's vector.", minimum=12)
    layers: int | None = df.option(
        None, "How many layers: by default 2 of the small network, or all of `model`.", minimum=1
    )
    fixed_layers: int = df.option(
        0, "So many of the lowest layers of `model` get no adapter, which saves time.", minimum=0
    )
    rank: int = df.option(32, "The rank of the adapter on `model`.", minimum=1)
    passes: int | None = df.option(
        None, "Passes over the documents. By default 20; 5 with `model`; 12 to go on from `default`.", minimum=1
    )
    rate: float | None = df.option(
        None, "The highest learning rate. By default 0.004, or 0.001 with `model`; a third of that to go on.", minimum=0
    )
    rehearsal: float = df.option(
        1.0,
        "When going on from a packaged model: the words of its own text that it rereads for each of yours.",
        minimum=0,
    )

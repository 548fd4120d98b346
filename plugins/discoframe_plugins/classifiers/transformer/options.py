"""The classifier's options, which its training and its fitted model both read."""

from typing import Literal

from attrs import frozen

import discoframe as df
from discoframe_plugins.huggingface import hub
from discoframe_plugins.huggingface.template import TEMPLATE, TEMPLATE_HELP


@frozen(kw_only=True)
class Options:
    model: str = df.option(hub.FINE_TUNED, hub.MODEL_HELP)
    epochs: int = df.option(4, "The most passes over the training pairs.", minimum=1)
    later_epochs: int | None = df.option(None, "The same after a `pretrain` stage, if it should differ.", minimum=1)
    patience: int = df.option(2, "Stop after this many epochs in a row that do no better.", minimum=1)
    rate: float | None = df.option(
        None, "The peak learning rate. By default 2.5e-5 at width 768, more if narrower; 1e-3 for adapters.", minimum=0
    )
    batch: int = df.option(32, "The pairs in a step.", minimum=1)
    length: int = df.option(128, "The most tokens in a pair. The longer span loses its middle first.", minimum=8)
    fixed_layers: int | None = df.option(
        None, "Do not train the embeddings, nor this many of the lowest layers. It saves time and memory.", minimum=0
    )
    rank: int | None = df.option(
        None, "Train low-rank adapters of this rank, in place of the encoder's own weights.", minimum=1
    )
    cloze: bool = df.option(False, "Read `left, <mask> right`, and learn from the vector at the mask.")
    template: str = df.option(TEMPLATE, f"With `cloze`: {TEMPLATE_HELP[0].lower()}{TEMPLATE_HELP[1:]}")
    cue_weight: float = df.option(0.0, "Also learn to predict each pair's connective, with this weight.", minimum=0)
    precision: Literal["fastest", "auto", "float32", "bfloat16"] = df.option(
        "fastest", "`fastest` is bfloat16 where the hardware has it. `auto` trains so too, and predicts in float32."
    )
    gpu: bool = df.option(True, "Use a GPU where there is one.")
    checkpoint: float | None = df.option(
        300.0, "Seconds between the checkpoints from which the same training resumes; `none` for none.", minimum=0
    )

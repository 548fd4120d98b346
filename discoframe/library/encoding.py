"""Looking at what an encoder makes of some pairs."""

from collections.abc import Sequence

from discoframe.data.views import View
from discoframe.errors import DiscoFrameError
from discoframe.library.pairs import Choices, PairInput, as_pairs
from discoframe.plugin.component import Choice
from discoframe.plugin.registry import Registry
from discoframe.stages.encode import Encoding, HeldViews
from discoframe.stages.engine import Engine
from discoframe.stages.layers import plan_layers, refuse_document_layers
from discoframe.stages.train import training_data, why_empty


def encode(
    pairs: PairInput,
    encoder: Choice,
    *,
    annotators: Choices = (),
    seed: int = 0,
    jobs: int | None = None,
    registry: Registry | None = None,
) -> Sequence[View]:
    """Fit an encoder on these pairs, and give its view of each of their batches. Labels are optional."""
    with Engine(registry, annotators=annotators, jobs=jobs, seed=seed) as engine:
        component = engine.build("encoder", encoder).checked()
        refuse_document_layers([component])
        plan = plan_layers(engine, component.requires - {"sentence"})
        found = as_pairs(engine, pairs)
        if not len(found):
            raise DiscoFrameError(f"there are no pairs to encode.{why_empty(found)}")
        return HeldViews(Encoding.fit(component, training_data(found.annotated_by(plan), seed))[1])

"""Looking at what an encoder makes of some pairs."""

from collections.abc import Sequence

from discoframe.data.funnel import why_empty
from discoframe.data.views import View
from discoframe.errors import DiscoFrameError
from discoframe.library.pairs import PairInput, as_pairs
from discoframe.plugin.component import Choice
from discoframe.plugin.kinds import Encoder
from discoframe.plugin.registry import Registry
from discoframe.stages.encode import Encoding, HeldViews, encoding_funnel
from discoframe.stages.engine import Choices, Engine
from discoframe.stages.layers import plan_layers, refuse_document_layers
from discoframe.stages.train import training_data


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
        component = engine.build(Encoder, encoder).checked()
        refuse_document_layers(engine, [component])
        plan = plan_layers(engine, component.requires - {"sentence"})
        found = as_pairs(engine, pairs)
        if not len(found):
            raise DiscoFrameError(f"there are no pairs to encode.{why_empty(found.funnel)}")
        _, views = Encoding.fit(component, training_data(found := found.annotated_by(plan), seed))
        engine.finish(*encoding_funnel(found))
        return HeldViews(views)

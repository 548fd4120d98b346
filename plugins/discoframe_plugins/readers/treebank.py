"""What the readers of annotated running text share."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, NamedTuple

from attrs import frozen

import discoframe as df
from discoframe_plugins.readers.columns import MASKED


class Annotated(NamedTuple):
    """A sentence as read."""

    text: str
    layers: Mapping[str, Any]
    opens_paragraph: bool = False


@frozen(kw_only=True)
class TreebankReader(df.Reader):
    """Sentences and tokens are always the file's. Its other layers are used in place of an annotator's."""

    self_contained: ClassVar = True
    offers: ClassVar[tuple[str, ...]]

    layers: tuple[str, ...] | None = df.option(
        None, "The layers to keep, if not all. With `token` alone, annotators work on the file's tokens."
    )
    keep_masked: bool = df.option(False, "Keep documents whose licensed text is masked as underscores.")

    def __attrs_post_init__(self) -> None:
        known = ("sentence", "token", *self.offers)
        for layer in self.layers or ():
            if layer not in known:
                raise ValueError(f'the format has no layer "{layer}". {df.suggest(layer, known)}')

    @property
    def provides(self) -> frozenset[str]:
        return frozenset({"sentence", "token", *(self.offers if self.layers is None else self.layers)})

    def document(self, id: str, sentences: Sequence[Annotated]) -> df.Document | df.Drop:
        """Sentences are a space apart, and paragraphs a blank line. A layer that the file leaves blank is left out."""
        pieces: list[str] = []
        bounds, end = [], 0
        for sentence in sentences:
            gap = "" if not pieces else "\n\n" if sentence.opens_paragraph else " "
            pieces += [gap, sentence.text]
            bounds.append((end + len(gap), end := end + len(gap) + len(sentence.text)))
        text = "".join(pieces)
        if not self.keep_masked and "_" in text and not any(map(str.isalnum, text)):
            return MASKED
        layers = {name: [each.layers[name] for each in sentences] for name in sorted(self.provides - {"sentence"})}
        filled = {name: values for name, values in layers.items() if any(map(any, values))}
        return df.Document(id, text, {"sentence": bounds, **filled})

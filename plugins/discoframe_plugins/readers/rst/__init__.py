"""Trees of Rhetorical Structure Theory, read as pairs."""

from collections.abc import Iterator
from typing import Literal

from attrs import frozen

import discoframe as df
from discoframe_plugins.readers.columns import Masking
from discoframe_plugins.readers.rst.dis import parse_dis
from discoframe_plugins.readers.rst.layout import Layout
from discoframe_plugins.readers.rst.rs3 import parse_rs3
from discoframe_plugins.readers.rst.rsd import parse_rsd
from discoframe_plugins.readers.rst.tree import Link, Tree, is_same_unit, links

_LONGEST = df.limits.SPAN_CHARACTERS + 1


@frozen(kw_only=True)
class RstReader(Masking):
    """A pair for each satellite with its nucleus, and for each two neighbours in a multinuclear group.

    The format (rs3, rs4, dis or rsd) follows from the content. Ranges count characters of the
    document's units joined by one space.
    """

    spans: Literal["whole", "heads"] = df.option(
        "whole", "Each side is all the text that the relation joins, or only the unit that heads it."
    )
    local: bool = df.option(False, "Keep only relations between the clauses of a sentence, or adjacent sentences.")

    def read(self, source: df.Source) -> Iterator[df.Record | df.Drop]:
        tree = _parsed(source)
        layout = Layout(tree)
        for link in sorted(links(tree), key=lambda link: link.dependent.head[0]):
            yield self._record(link, layout, source.id)
        yield from [df.Drop("a secondary edge")] * tree.secondary_edges

    def _record(self, link: Link, layout: Layout, doc: str) -> df.Record | df.Drop:
        if is_same_unit(link.relation):
            return df.Drop("same-unit joins the pieces of one unit")
        nucleus, dependent = (p.head if self.spans == "heads" else p.units for p in (link.nucleus, link.dependent))
        left, right = sorted([nucleus, dependent])
        ranges = df.Ranges(layout.ranges(left), layout.ranges(right))
        if max(sum(end - start + 1 for start, end in side) for side in (ranges.left, ranges.right)) > _LONGEST:
            return df.Drop(df.limits.LONG_SPAN)
        record = self.checked(
            df.Record(
                left=layout.at(ranges.left),
                right=layout.at(ranges.right),
                doc=doc,
                label=link.relation or None,
                direction="1<2" if left is nucleus else "1>2",
                ranges=ranges,
            )
        )
        if isinstance(record, df.Record):
            if self.local and not layout.are_local(left, right):
                return df.Drop("not within a sentence or between adjacent ones")
            record.context = layout.context(left + right)
        return record


def _parsed(source: df.Source) -> Tree:
    text = source.text()
    opening = text.lstrip("\ufeff \t\r\n")[:1]
    if opening == "<":
        return parse_rs3(text)
    return parse_dis(text, source) if opening == "(" else parse_rsd(source)

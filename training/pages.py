"""Short examples put together into pages, and typed as carelessly as people type."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from random import Random

from msgspec import structs

import discoframe as df

_GAPS = (" ", " ", " ", "\n\n", "\n\n", "\n- ")


def pages(examples: Iterable[df.Document], random: Random) -> Iterator[df.Document]:
    """The network then meets a wording in the middle of a window, as it will in use, and sometimes alone."""
    alike = defaultdict(list)
    for example in examples:
        alike[example.annotated].append(example)
    for annotated, group in alike.items():
        random.shuffle(group)
        while group:
            text, relations = "", []
            for _ in range(min(random.choice((1, 1, 2, 4, 6, 7)), len(group))):
                example = _mistyped(group.pop(), random)
                if text:
                    text += random.choice(_GAPS) if text[-1] in ".?!" and example.text[0].isupper() else "\n\n"
                relations += [_shifted(relation, len(text)) for relation in example.relations or ()]
                text += example.text
            yield df.Document("page", text, relations=tuple(relations), annotated=annotated)


def lower_case(document: df.Document) -> df.Document:
    lowered = document.text.lower()
    return structs.replace(document, text=lowered) if len(lowered) == len(document.text) else document


def _mistyped(example: df.Document, random: Random) -> df.Document:
    if random.random() < 0.1:
        example = structs.replace(example, text=example.text.rstrip(". "))
    return lower_case(example) if random.random() < 0.08 else example


def _shifted(relation: df.Relation, by: int) -> df.Relation:
    parts = [tuple((start + by, end + by) for start, end in part) for part in structs.astuple(relation.ranges)]
    return structs.replace(relation, ranges=df.Ranges(*parts))

"""The `relations.json` of the CoNLL 2015 and 2016 shared tasks on shallow discourse parsing."""

from collections.abc import Iterator

import msgspec
from attrs import frozen

import discoframe as df
from discoframe_plugins.readers.columns import Masking
from discoframe_plugins.readers.jsonl import json_object
from discoframe_plugins.readers.pdtb.relation import Stretch, in_order, record


class _Stretch(msgspec.Struct, rename="pascal"):
    raw_text: str
    character_span_list: tuple[df.Range, ...] = ()

    def plain(self) -> Stretch:
        return Stretch(self.raw_text, in_order(self.character_span_list))


class _Relation(msgspec.Struct, rename="pascal"):
    arg1: _Stretch
    arg2: _Stretch
    type: str
    doc: str | int = msgspec.field(name="DocID")
    sense: tuple[str, ...] | str = ()
    connective: _Stretch | None = None


@frozen(kw_only=True)
class Conll16Reader(Masking):
    """The arguments' text is read from the file itself, so neither `raw/` nor `parses.json` is needed."""

    def read(self, source: df.Source) -> Iterator[df.Record | df.Drop]:
        for line in filter(str.strip, source.lines()):
            try:
                row = msgspec.convert(json_object(line), _Relation, strict=False)
            except msgspec.ValidationError as error:
                raise df.DiscoFrameError(f"not a relation of the CoNLL shared tasks: {error}.") from None
            senses = [row.sense] if isinstance(row.sense, str) else row.sense
            connective = row.connective.plain() if row.connective else Stretch("")
            # In `relations-no-senses.json` the type is blank, and only explicit relations have a connective.
            kind = row.type or ("explicit" if connective.ranges else None)
            yield self.checked(record(str(row.doc), kind, senses, row.arg1.plain(), row.arg2.plain(), connective))

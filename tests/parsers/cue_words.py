"""A parser that learns the label of each cue word, and logs what it is fitted on."""

import os
import re

from attrs import frozen

import discoframe as df


@frozen
class Learnt:
    by_cue: dict
    types = ("explicit",)

    @property
    def labels(self):
        return sorted(set(self.by_cue.values()))

    def parse(self, documents, threshold):
        for document in documents:
            assert document.relations is None
            if "Schiff" in document.text:
                yield df.Drop("the text is not English")
                continue
            pattern = re.compile(rf"(.+) ({'|'.join(self.by_cue)}) (.+)\.")
            found = filter(None, (pattern.fullmatch(document.text, *bounds) for bounds in document.bounds))
            relations = [
                df.Relation.at(document.text, [m.span(1)], [m.span(3)], [m.span(2)], label=self.by_cue[m[2]], score=0.8)
                for m in found
                if (threshold or 0) <= 0.8
            ]
            for each in relations:
                each.type = "explicit"
            yield document.replace(relations=tuple(relations), units=tuple(document.bounds))

    def export(self):
        return {"by_cue": self.by_cue}


@frozen
class CueWords(df.Parser):
    version = "1"
    longest: int = 99

    def fit(self, data):
        os.environ["FITTED"] = os.environ.get("FITTED", "") + ",".join(each.id for each in data.documents) + " "
        cues = {
            r.cue: r.label for d in data.documents for r in d.relations or () if 0 < len(r.cue or "") <= self.longest
        }
        return Learnt((data.start.by_cue if data.start else {}) | cues)

    def restore(self, state):
        return Learnt(state["by_cue"])


@df.hookimpl
def discoframe_parsers():
    return {"cue-words": CueWords}

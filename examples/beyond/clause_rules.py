"""A miner of pairs that look like the units of an RST treebank: they keep their cues and their punctuation."""

import re
from pathlib import Path

from attrs import frozen

import discoframe as df

RULES = [
    (rule["label"], re.compile(rule["pattern"]))
    for rule in df.Source(Path(__file__).with_suffix(".toml")).toml()["rules"]
]


@frozen(kw_only=True)
class ClauseRules:
    """Every rule is tried on every two neighbouring sentences, joined by a line break."""

    def mine(self, document, seed):
        for (start, middle), (resume, end) in zip(document.bounds, document.bounds[1:], strict=False):
            if "\n" in document.text[start:end]:
                continue
            text = document.text[start:middle].ljust(resume - start, "\n") + document.text[resume:end]
            for label, pattern in RULES:
                if match := pattern.match(text):
                    left, right = (
                        df.Span.of(document, [(start + match.start(n), start + match.end(n))]) for n in (1, 2)
                    )
                    yield df.Pair(left, right, doc=document.id, label=label)


@df.hookimpl
def discoframe_miners():
    return {"clause-rules": ClauseRules}

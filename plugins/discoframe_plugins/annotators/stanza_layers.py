"""Running Stanza's pipelines, and turning what they find into layers."""

import re
from collections.abc import Sequence
from itertools import accumulate, islice, pairwise
from typing import Any, NamedTuple

import discoframe as df
from discoframe_plugins.trees import escaped

_LONGEST_WORD = 200
"""Stanza's own tokeniser has this limit, since the character models pad a batch to its longest word."""


class Token(NamedTuple):
    text: str
    place: df.Range
    words: tuple[str, ...]
    """What the tagger reads: the token itself, or the words of one such as French `du`."""


def sentences(pipeline: Any, paragraphs: list[str]) -> list[list[df.Range]]:
    return [
        [(sentence.tokens[0].start_char, sentence.tokens[-1].end_char) for sentence in document.sentences]
        for document in pipeline.bulk_process(paragraphs)
    ]


def given_tokens(sentence: df.Sentence) -> list[Token]:
    return [Token(word, place, (word,)) for word, place in zip(sentence.words, sentence.layer("token"), strict=True)]


def tokens(pipeline: Any, texts: Sequence[str]) -> list[list[Token]]:
    documents = pipeline.bulk_process([re.sub(r"\s", " ", text) for text in texts])
    return [
        [token for sentence in document.sentences for found in sentence.tokens for token in split_token(text, found)]
        for text, document in zip(texts, documents, strict=True)
    ]


def split_token(text: str, found: Any) -> list[Token]:
    """A token for each word, if the words spell what stands in the text."""
    start, end, words = found.start_char, found.end_char, [word.text for word in found.words]
    whole = text[start:end]
    if len(words) == 1 or not all(words):
        return [Token(whole, (start, end), (whole,))]
    if "".join(words).lower() != whole.lower():
        return [Token(whole, (start, end), tuple(words))]
    return [Token(text[a:b], (a, b), (text[a:b],)) for a, b in pairwise(accumulate(map(len, words), initial=start))]


def annotated(pipeline: Any, batch: list[list[Token]]) -> list[dict[str, Any] | df.Drop]:
    """One exception loses a whole batch, so a batch that fails is tried again in halves."""
    try:
        document = pipeline([[word[:_LONGEST_WORD] for token in each for word in token.words] for each in batch])
    except Exception as error:
        if len(batch) == 1:
            return [df.Drop(f"failed with {type(error).__name__}")]
        middle = len(batch) // 2
    else:
        return [_layers(pipeline, found, each) for found, each in zip(document.sentences, batch, strict=True)]
    return annotated(pipeline, batch[:middle]) + annotated(pipeline, batch[middle:])


def _layers(pipeline: Any, sentence: Any, own: list[Token]) -> dict[str, Any] | df.Drop:
    remaining = iter(sentence.words)
    groups = [list(islice(remaining, len(token.words))) for token in own]
    layers: dict[str, Any] = {"pos": ["+".join([word.xpos or word.upos for word in group]) for group in groups]}
    if pipeline.lang != "en":
        layers["upos"] = ["+".join([word.upos for word in group]) for group in groups]
    if "lemma" in pipeline.processors:
        layers["lemma"] = [
            "+".join([word.lemma or text for word, text in zip(group, token.words, strict=True)])
            for group, token in zip(groups, own, strict=True)
        ]
    if "constituency" in pipeline.processors:
        if sentence.constituency is None or len(sentence.constituency.leaf_labels()) != len(sentence.words):
            return df.Drop("the parser found no tree")
        layers["tree"] = _bracketed(sentence.constituency, own)
    return layers


def _bracketed(tree: Any, own: list[Token]) -> str:
    """The tree with our own tokens at its leaves. One of several words stands in the place of the first."""
    leaves = iter([None if later else token.text for token in own for later in range(len(token.words))])
    written: list[str] = []
    waiting = [tree]
    while waiting:
        node = waiting.pop()
        if node is None and written[-1].startswith(" ("):
            written.pop()
        elif node is None:
            written.append(")")
        elif not node.is_leaf():
            written.append(f" ({escaped(node.label)}")
            waiting += [None, *reversed(node.children)]
        elif (text := next(leaves)) is not None:
            written.append(f" {escaped(text)}")
    return "".join(written)[1:]

"""Three corpora of causes, each brought to our conventions, a sentence at a time.

A relation that a connective marks is left to GDTB, and a purpose is no cause.
"""

import ast
import csv
import re
from collections.abc import Iterator
from random import Random

import markup
from sources import CAUSAL_WORDS, CONFIG, data, with_sentences

import discoframe as df

_WORDINGS = ("altlex", "phrasal")
_CLAUSE_CUE = re.compile(
    r"because|so|so that|if|if then|when|unless|since|as|after|once|until|till|where|thus|therefore|and thus"
    r"|to|in order|in order to|in a bid to|even as|though|although|despite"
)
_DENIAL = re.compile(r"(\bnot|n't|\bnever|\bno) (\w+ )?$")


def because() -> Iterator[df.Document]:
    """BECAUSE. A sentence is left out if a span lies outside it, or only points to another."""
    hearings = df.read_documents(sorted(data(CONFIG["causal"]["because"]).glob("*.ann")))
    for hearing in with_sentences(hearings):
        text, marked = hearing.text, []
        for relation in hearing.relations or ():
            if relation.label == "contingency.cause" and relation.roles:
                spans = dict(zip(relation.roles, (relation.ranges.left, relation.ranges.right), strict=True))
                marked.append([relation.ranges.cue, spans["cause"], spans["effect"]])
        for start, end in hearing.bounds:
            here = [
                [[(a - start, b - start) for a, b in part] for part in parts]
                for parts in marked
                if start <= parts[0][0][0] < end
            ]
            if document := _sentence(" ".join(text[start:end].split("\n")), here):
                yield document


def _sentence(text: str, marked: list[list[list[df.Range]]]) -> df.Document | None:
    relations = []
    for cue, cause, effect in marked:
        words = [" ".join(text[start:end] for start, end in part).lower() for part in (cue, cause, effect)]
        if _CLAUSE_CUE.fullmatch(words[0]) or _DENIAL.search(text[: cue[0][0]]):
            continue
        if {"this", "that", "it"} & set(words) or any(a < 0 or b > len(text) for a, b in cue + cause + effect):
            return None
        relations.append(markup.cause("phrasal", cue, cause, effect))
    return df.Document(text, text, relations=tuple(relations), annotated=_WORDINGS)


def news(random: Random) -> Iterator[df.Document]:
    """The Causal News Corpus, which counts much as a cause: only its plain cases, and some sentences without any."""
    for row in csv.DictReader(df.Source(data(CONFIG["causal"]["news"])).lines()):
        marked = [_tagged(each, "SIG0", "ARG0", "ARG1") for each in ast.literal_eval(row["causal_text_w_pairs"])]
        cues = [" ".join(text[start:end] for start, end in parts[0]) for text, parts in marked]
        plain = [bool(CAUSAL_WORDS.search(cue)) or cue in ("over", "following", "injuring", "killing") for cue in cues]
        if any(plain) and all(
            is_plain or _CLAUSE_CUE.fullmatch(cue) for is_plain, cue in zip(plain, cues, strict=True)
        ):
            if document := _sentence(marked[0][0], [parts for _, parts in marked]):
                yield document
        elif not marked and not CAUSAL_WORDS.search(row["text"]) and random.random() < 0.1:
            yield df.Document(row["text"], row["text"], relations=(), annotated=_WORDINGS)


def _tagged(tagged: str, *names: str) -> tuple[str, list[list[df.Range]]]:
    """The text without its tags, and the range of each name if it is there."""
    text, edges = "", {}
    for piece in re.split(r"(</?\w+>)", tagged):
        if re.fullmatch(r"</?\w+>", piece):
            edges[piece] = len(text)
        else:
            text += piece
    return text, [[(edges[f"<{name}>"], edges[f"</{name}>"])] if f"<{name}>" in edges else [] for name in names]


_NOUN_CUE = re.compile(
    r"\b(?:(?:caus|trigger|generat|produc|induc|instigat|provok|creat)(?:ed by|es|ed|e|s|ing)?(?: of| by)?"
    r"|(?:result|lead|led|contribut|ar[io]s|stemm?|originat|c[oa]m|radiat|emanat|ensu|deriv)\w* (?:in|to|from)"
    r"|(?:the|a) (?:result|consequence) of|(?:sources?|reasons?) (?:of|for)|gives? rise to|gave rise to|due to"
    r"|because of|rooted in|emit(?:s|ted by|ted|ting)?|makes?|made by|made|from|after)\b"
)
_AUXILIARIES = re.compile(
    r"(?:,? (?:that|which|who|is|are|was|were|has|have|had|been|being|be|can|could|may|might|will|would|also|often"
    r"|\w+ly|(?<=is |re |as )(?:one of )?(?:the|an?)(?: \w+){0,2}))*,? $"
)
_SPAN_START = re.compile(r".*(?:[,;:(\"] ?|\b(?:that|when|because|if|but|while|although|as) )", re.IGNORECASE)
_DETERMINER = re.compile(r".*(?=\b(?:the|an?|his|her|their|its|my|our|your|this|these|some) )", re.IGNORECASE)
_SPAN_END = re.compile(
    r"[,;:.!?(\"]| (?:that|which|who|when|because|if|but|while|as|and|is|are|was|were|has|have|had|can|will|may)\b|$"
)


def semeval() -> Iterator[tuple[str, df.Range, df.Range, str]]:
    """The sentences of SemEval-2010 task 8 that may be learnt from, each with two head nouns and their relation."""
    lines = list(df.Source(data(CONFIG["causal"]["semeval"])).lines())
    for line, label in zip(lines[0::4], lines[1::4], strict=True):
        number, tagged = line.split("\t")
        if int(number) > CONFIG["causal"]["semeval_last_id"]:
            break
        text, ([first], [second]) = _tagged(tagged.strip()[1:-1], "e1", "e2")
        yield text, first, second, label


def nouns(random: Random) -> Iterator[df.Document]:
    """Rules widen SemEval's nouns to phrases, and find the cue between them."""
    for text, first, second, label in semeval():
        if not label.startswith("Cause-Effect"):
            share = 0.25 if re.search(r"\b(from|by)\b", text[first[1] : second[0]]) else 0.05
            if not CAUSAL_WORDS.search(text) and random.random() < share:
                yield df.Document(text, text, relations=(), annotated=_WORDINGS)
        elif cues := list(_NOUN_CUE.finditer(text, first[1], second[0])):
            cue = next((each for each in cues if CAUSAL_WORDS.search(each[0])), cues[0])
            spans = _phrases(text, first, cue.span(), second)
            cause, effect = spans if "(e1,e2)" in label else spans[::-1]
            # A second cause in the sentence would not be marked.
            annotated = _WORDINGS if len(CAUSAL_WORDS.findall(text)) < 2 else ("altlex",)
            relation = markup.cause("phrasal", [cue.span()], [cause], [effect])
            yield df.Document(text, text, relations=(relation,), annotated=annotated)


def _phrases(text: str, first: df.Range, cue: df.Range, second: df.Range) -> tuple[df.Range, df.Range]:
    clause = match.end() if (match := _SPAN_START.match(text, 0, first[0])) else 0
    words = [word.start() + clause for word in re.finditer(r"\S+", text[clause : first[0]])]
    start = clause
    if len(words) > 4:
        determiner = _DETERMINER.match(text, words[-4], first[0])
        start = determiner.end() if determiner else first[0]
    before, after = _AUXILIARIES.search(text, first[1], cue[0]), _SPAN_END.search(text, second[1])
    return (start, before.start() if before else cue[0]), (cue[1] + 1, after.start() if after else len(text))

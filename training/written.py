"""The model-written examples, and sentences made by filling their frames."""

import re
from collections.abc import Iterator
from functools import cache
from random import Random
from typing import NamedTuple

import gum
import markup
from sources import CAUSAL_WORDS, CONFIG, CONNECTIVES, HERE, data

import discoframe as df

_EXAMPLES = HERE / "examples"
_CUED = ("explicit", "altlex", "phrasal")
_OUTSIDE_CLAUSE = ("advcl", "conj", "parataxis", "cc", "mark", "punct", "discourse")
_CHOICE = re.compile(r"\{([^{}]*\|[^{}]*)\}")
_CUE_CHOICE = re.compile(r"(<[xap]\d? )([^>]*)")
_SENTENCE_START = re.compile(r"(?:^|(?<=[.?] )|(?<=\.\n))(?:[\[<][a-z]\d? )*[a-z]")


class _Event(NamedTuple):
    cause: str
    cause_clause: str
    effect: str
    subject: str
    verb: str
    past: str


def sentences() -> list[df.Document]:
    """Those with every cue marked."""
    return [markup.read(line, _CUED) for line in markup.lines(_EXAMPLES / "causes.txt")]


def connectives() -> list[df.Document]:
    return [markup.read(line, ("explicit",)) for line in markup.lines(_EXAMPLES / "connectives.txt")]


def filled_frames(times: int, random: Random, gum_share: float = 0.55) -> list[df.Document]:
    """Each frame is filled so many times, and more if it offers many cues.

    A share of the fillings use phrases from GUM that make no sense there, so that the wording alone gives the roles.
    """
    events = [_Event(*line.split(" | ")) for line in markup.lines(_EXAMPLES / "events.txt")]
    documents = []
    for frame in markup.lines(_EXAMPLES / "frames.txt"):
        cues = max((match[2].count("|") for match in _CUE_CHOICE.finditer(frame)), default=4)
        for _ in range(round(times * (0.6 + cues / 10))):
            event, second = random.sample(events, 2)
            documents.append(markup.read(_filled(frame, event, second, gum_share, random), _CUED))
    return documents


def _filled(frame: str, event: _Event, second: _Event, gum_share: float, random: Random) -> str:
    phrases, clauses = _from_gum() if gum_share else ([], [second.cause_clause])
    slots = {"C": event.cause, "D": second.cause, "E": event.effect, "F": second.effect}
    slots |= {"c": event.cause_clause, "d": second.cause_clause, "e": f"{event.subject} {event.past}"}
    if random.random() < gum_share:
        slots = {
            name: random.choice(phrases if name.isupper() else clauses) if random.random() < 0.8 else value
            for name, value in slots.items()
        }
    slots |= {"s": event.subject, "v": event.verb, "p": event.past, "t": second.subject, "w": second.verb}
    slots |= {"a": random.choice(clauses), "b": random.choice(clauses)}
    slots |= {
        f"was/{name}": random.choice(["were", "were", "are"] if slots[name][-1] == "+" else ["was", "was", "is"])
        for name in "CE"
    }
    line = _CHOICE.sub(lambda match: random.choice(match[1].split("|")), frame)
    line = _CUE_CHOICE.sub(lambda match: match[1] + random.choice(match[2].split("|")), line)
    line = re.sub(r"\{([\w/]+)\}", lambda match: slots[match[1]].rstrip("+"), line)
    line = re.sub(" +", " ", line).replace(",>", ">,")
    return _SENTENCE_START.sub(lambda match: match[0][:-1] + match[0][-1].upper(), line)


@cache
def _from_gum() -> tuple[list[str], list[str]]:
    """Noun phrases and clauses that hold no cue."""
    phrases, clauses = [], []
    for rows in _trees():
        for row in rows:
            words = _subtree(rows, row)
            if row[3] in ("VERB", "ADJ") and row[7] in ("root", "ccomp", "advcl", "conj") and rows[-1][1] == ".":
                below = [each for each in rows if each[6] == row[0]]
                joined = [word for each in below if each[7] in _OUTSIDE_CLAUSE for word in _subtree(rows, each)]
                clause = [word for word in words if word not in joined]
                if any(each[7].startswith("nsubj") for each in below) and 3 < len(clause) < 22:
                    clauses.append(_spelled(clause))
            elif row[3] == "NOUN" and row[7] in ("nsubj", "obj", "nsubj:pass") and len(words) < 16:
                phrases.append(_spelled(words) + "+" * (row[4] == "NNS"))
    plain = re.compile(r"[\w ,'%$-]+\+?")
    return tuple(  # type: ignore[return-value]
        [
            text
            for text in texts
            if plain.fullmatch(text) and not CAUSAL_WORDS.search(text) and not CONNECTIVES.search(text)
        ]
        for texts in (phrases, clauses)
    )


def _trees() -> Iterator[list[list[str]]]:
    split = data(CONFIG["gum"]["folder"])
    for name in gum.source_names(held_out=False):
        for block in df.Source(gum.conllu(split, name)).text().split("\n\n"):
            yield [row for line in block.splitlines() if (row := line.split("\t"))[0].isdigit()]


def _subtree(rows: list[list[str]], head: list[str]) -> list[list[str]]:
    below = [word for row in rows if row[6] == head[0] for word in _subtree(rows, row)]
    return sorted([head, *below], key=lambda row: int(row[0]))


def _spelled(rows: list[list[str]]) -> str:
    first = rows[0][1] if rows[0][3] == "PROPN" or rows[0][1] == "I" else rows[0][1].lower()
    text = " ".join([first, *(row[1] for row in rows[1:])]).strip(" ,")
    return re.sub(r" (?=[,'%]|n't)", "", text).replace(" - ", "-")

"""The standoff files of the brat annotation tool, as documents with relations."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Literal

from attrs import frozen

import discoframe as df
from discoframe_plugins.english.connectives import lexicon
from discoframe_plugins.readers.pdtb import senses
from discoframe_plugins.readers.pdtb.raw import versions

Ranges = tuple[df.Range, ...]

_SPAN = re.compile(r"\S+ (\d{1,12} \d{1,12}(?:;\d{1,12} \d{1,12})*)")
_TYPES = ("explicit", "altlex", "implicit", "phrasal")
_NUMBERED = re.compile(r"arg-?\d")


@frozen(kw_only=True)
class BratReader(df.Reader):
    """An event with two arguments is a relation whose cue is the trigger, and a binary relation is one without a cue.

    The arguments' names are the roles, unless they are numbered. Those of a PDTB sense, such as Cause and Effect, give
    that sense as the label. Otherwise the label is the annotation's own type.
    """

    annotated: tuple[Literal["explicit", "altlex", "implicit", "phrasal"], ...] = df.option(
        (), "The types of relation that the annotators marked wherever they occur. By default, all."
    )
    ignore: tuple[str, ...] = df.option(("NonCausal", "Coref"), "Types of event or relation to leave out.")

    def read(self, source: df.Source) -> Iterator[df.Document]:
        if source.path is None:
            raise df.DiscoFrameError("brat's spans point into a .txt file of the same name. Name the file, not a pipe.")
        spans: dict[str, tuple[Ranges, str]] = {}
        links: dict[str, list[list[str]]] = {}
        types: dict[str, str] = {}
        for line in source.lines():
            id, description, words = [*line.split("\t", 2), "", ""][:3]
            if id.startswith("T"):
                spans[id] = _ranges(description), words
            elif id.startswith(("E", "R")):
                links[id] = [part.split(":") for part in description.split()]
            elif id.startswith("A") and len(parts := description.lower().split()) == 3 and parts[0] == "type":
                types[parts[1].upper()] = parts[2]
        text = _text(source, list(spans.values()))
        places = {id: ranges for id, (ranges, _) in spans.items()}
        # An event that is another's argument stands for its trigger.
        places |= {id: places[link[0][-1]] for id, link in links.items() if link and link[0][-1] in places}
        document = df.Document(source.id, text)
        relations = [
            _relation(document, id, link, places, types.get(id))
            for id, link in links.items()
            if link and link[0][0] not in self.ignore
        ]
        in_order = sorted(filter(None, relations), key=lambda each: each.ranges.cue or each.ranges.right)
        yield df.Document(source.id, text, relations=tuple(in_order), annotated=self.annotated)


def _ranges(description: str) -> Ranges:
    if not (match := _SPAN.fullmatch(description.strip())):
        raise df.DiscoFrameError(f'"{description[:40]}" is not a type with its offsets, such as "Argument 3 9;12 20".')
    return tuple(sorted((int(start), int(end)) for start, end in map(str.split, match[1].split(";"))))


def _text(source: df.Source, spans: Sequence[tuple[Ranges, str]]) -> str:
    """The text beside the file, with the line ends under which the spans hold the words that the file gives them."""
    assert source.path
    path = source.path.with_name(source.path.name.rpartition(".ann")[0] + ".txt")
    if not path.is_file():
        raise df.DiscoFrameError(f"its text {path.name} is not beside it.")

    def misfits(text: str) -> list[str]:
        found = ((" ".join(text[start:end] for start, end in ranges), words) for ranges, words in spans)
        return [words for there, words in found if sorted(there.split()) != sorted(words.split())]

    text = min(versions(df.Source(path)), key=lambda each: len(misfits(each)))
    if wrong := misfits(text):
        raise df.DiscoFrameError(
            f'"{wrong[0][:40]}" is not at its offsets in {path.name}. Use the text as it was when it was annotated.'
        )
    return text


def _relation(
    document: df.Document, id: str, link: Sequence[Sequence[str]], places: Mapping[str, Ranges], type: str | None
) -> df.Relation | None:
    """None for an event that lacks one of its two arguments."""
    (name, *trigger), *arguments = link
    if unknown := [each for each in [*trigger, *(argument[-1] for argument in arguments)] if each not in places]:
        raise df.DiscoFrameError(f"{id} refers to {unknown[0][:20]}, which the file does not define.")
    if type not in (None, *_TYPES):
        raise df.DiscoFrameError(f'{id} has the type "{type}". {df.suggest(type or "", _TYPES)}')
    by_role = {argument[0].lower(): places[argument[-1]] for argument in arguments}
    if len(by_role) > 2:
        by_role = {role: by_role[role] for role in senses.known_pair(by_role) or ()}
    if len(by_role) != 2:
        return None
    (first, left), (second, right) = sorted(by_role.items(), key=lambda item: item[1])
    label, roles = _sense(name.lower(), first, second)
    cue = places[trigger[0]] if trigger else ()
    left_text, right_text, cue_text = (" ".join(document.text[a:b] for a, b in part) for part in (left, right, cue))
    words = " ".join(cue_text.lower().split())
    entry = lexicon().by_text.get(words)
    is_connective = entry is not None and entry.kind in ("subordinator", "conjunction", "adverbial")
    return df.Relation(
        left_text,
        right_text,
        document.id,
        label,
        type=type or ("implicit" if not cue else "explicit" if is_connective else "phrasal"),
        cue=words or None,
        roles=roles,
        ranges=df.Ranges(left, right, cue),
    )


def _sense(name: str, first: str, second: str) -> tuple[str, tuple[str, str] | None]:
    # This is how `analyze` writes a label's dots, and the spans of a relation with no roles.
    name = name.replace("__", ".")
    if {first, second} == {"left", "right"}:
        return name, None
    if _NUMBERED.fullmatch(first):
        return senses.shown(name), senses.roles(name, "1>2" if second < first else "1<2")
    if name == "purpose" and {first, second} == {"cause", "effect"}:
        # BECAUSE calls a goal the cause of the action.
        return "contingency.purpose", ("goal", "action") if first == "cause" else ("action", "goal")
    return name if "." in name else senses.with_roles(first, second) or name, (first, second)

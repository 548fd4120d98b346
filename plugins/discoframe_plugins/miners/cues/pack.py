"""Pattern packs: TOML files of cue patterns, compiled for matching."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, TypeVar

from attrs import evolve, field, frozen
from msgspec import Struct
from xxhash import xxh3_64

import discoframe as df
from discoframe_plugins.annotators.basic.languages import language_code
from discoframe_plugins.miners.cues import english
from discoframe_plugins.miners.cues.finder import CueFinder, fold
from discoframe_plugins.miners.cues.notation import Shape, expand, further_on, parse, regex, sequence, to_search_for

_BUILT_IN = Path(__file__).parents[2] / "patterns"
_EMPTY = "the file has no [[patterns]] table."


@frozen(kw_only=True)
class Entry:
    """A `[[patterns]]` table."""

    pattern: str = field(metadata={"help": "The pattern."})
    label: str = field(metadata={"help": "The label of the pairs that it finds."})
    roles: tuple[str, ...] = df.option((), 'What W1 and W2 are to the relation, such as `["effect", "cause"]`.')
    main: Literal["left", "right"] | None = df.option(
        None, "The main clause. Another pair's span keeps it, where it would otherwise keep the nearer side."
    )
    clauses: Literal["none", "left", "right", "both"] = df.option("none", "Which spans must look like English clauses.")
    only_after: tuple[str, ...] = df.option((), "One of these phrases must come just before.")
    only_before: tuple[str, ...] = df.option((), "One of these phrases must come just after.")
    not_after: tuple[str, ...] = df.option((), "None of these may come just before.")
    not_before: tuple[str, ...] = df.option((), "None of these may come just after.")
    not_with: tuple[str, ...] = df.option((), "None of these may come anywhere earlier in the sentence.")
    not_followed_by: tuple[str, ...] = df.option((), "None of these may come anywhere later in the sentence.")
    opens_after: tuple[str, ...] = df.option((), "In a fronted pattern, BOS also matches just after these.")


@frozen(kw_only=True)
class Connectives:
    """A `[[connectives]]` table: words that `cloze` counts for a label, and that are too ambiguous to mine."""

    words: tuple[str, ...] = field(metadata={"help": "The connectives, as they would stand between the spans."})
    label: str = field(metadata={"help": "The label that they signal."})
    roles: tuple[str, ...] = df.option((), "What the left and the right span are to the relation.")


Table = TypeVar("Table", Entry, Connectives)


@frozen(kw_only=True)
class _Include:
    pack: str
    labels: dict[str, str] = field(factory=dict)


@frozen(kw_only=True)
class _File:
    language: str | None = None
    patterns: tuple[dict[str, Any], ...] = ()
    connectives: tuple[dict[str, Any], ...] = ()
    include: tuple[dict[str, Any], ...] = ()
    lists: dict[str, list[str]] = field(factory=dict)


class Regexes(Struct, frozen=True):
    """`lead`, `opens_after` and `allowed_before` match the text before the cue in reverse."""

    lead: re.Pattern[str]
    trail: re.Pattern[str]
    separator: re.Pattern[str]
    opens_after: re.Pattern[str]
    allowed_before: re.Pattern[str]
    allowed_after: re.Pattern[str]


@frozen(eq=False)
class Pattern:
    """An entry that has been checked. It is compiled when one of its cues is first met."""

    entry: Entry
    shape: Shape
    cues: tuple[str, ...]
    sources: tuple[str, ...]
    """Those of its `Regexes`, in order."""
    not_with: re.Pattern[bytes] | None
    """Searches folded text."""
    language: str | None = None

    @cached_property
    def regexes(self) -> Regexes:
        return Regexes(*[re.compile(source, re.IGNORECASE) for source in self.sources])


class Pack:
    """The patterns of one or more files, by cue. Of those that fit a use of the cue, the first wins."""

    def __init__(self, paths: Iterable[str], cues: Sequence[str] = ()) -> None:
        self.patterns: dict[str, list[Pattern]] = defaultdict(list)
        digest = xxh3_64()
        for path in paths:
            with df.located(path):
                patterns = _read(Path(path), digest)[0]
                if not patterns:
                    raise df.DiscoFrameError(_EMPTY)
            for pattern in patterns:
                for cue in pattern.cues:
                    self.patterns[cue].append(pattern)
        self.version = digest.hexdigest()
        """It covers the files that are included, which no option names."""
        self.wanted = frozenset(expand(cues, {}) or self.patterns)
        for cue in self.wanted - self.patterns.keys():
            raise df.DiscoFrameError(f'no pattern has the cue "{cue}". {df.suggest(cue, self.patterns)}')
        self.finder = CueFinder(self.patterns)
        self.languages = sorted({each.language for group in self.patterns.values() for each in group if each.language})

    @property
    def annotators(self) -> tuple[str, ...]:
        """What splits text in the patterns' language, if they name one."""
        if len(self.languages) > 1:
            raise df.DiscoFrameError(
                f"the pattern packs are for different languages: {', '.join(self.languages)}. Mine with each in turn."
            )
        return tuple([f"basic:language={language}" for language in self.languages])


def labels_by_cue(paths: Iterable[str]) -> dict[str, str]:
    """Every cue and connective of the packs. One with several labels has the first, and connectives come first."""
    found: dict[str, str] = {}
    for path in paths:
        with df.located(path):
            patterns, connectives = _read(Path(path), xxh3_64())
            named = [(word, each.label) for each in connectives for word in expand(each.words, {})]
        for cue, label in [*named, *((cue, each.entry.label) for each in patterns for cue in each.cues)]:
            found.setdefault(cue, label)
    return found


def _read(path: Path, digest: xxh3_64, including: tuple[Path, ...] = ()) -> tuple[list[Pattern], list[Connectives]]:
    """A file's own tables, then those that it includes."""
    if path.resolve() in including:
        raise df.DiscoFrameError("the file includes itself.")
    file = df.structure(_File, df.Source(path).toml(), "a pattern file", "key")
    digest.update(repr(file).encode())
    lists = {**english.LISTS, **file.lists}
    patterns = []
    for number, table in enumerate(file.patterns, 1):
        with df.located(f"pattern {number}"):
            patterns.append(compile_entry(df.structure(Entry, table, "a pattern", "key"), lists))
    connectives = [df.structure(Connectives, table, "a table of connectives", "key") for table in file.connectives]
    for table in file.include:
        include = df.structure(_Include, table, "an include", "key")
        beside = path.parent / include.pack
        with df.located(include.pack):
            found = _read(beside if beside.exists() else _BUILT_IN / include.pack, digest, (*including, path.resolve()))
        patterns += [evolve(each, entry=_relabelled(each.entry, include.labels)) for each in found[0]]
        connectives += [_relabelled(each, include.labels) for each in found[1]]
    if not patterns and not connectives:
        raise df.DiscoFrameError(_EMPTY)
    if file.language is None:
        return patterns, connectives
    try:
        code = language_code(file.language)
    except ValueError as error:
        raise df.DiscoFrameError(f"language: {error}") from None
    return [evolve(pattern, language=code) for pattern in patterns], connectives


def _relabelled(entry: Table, labels: Mapping[str, str]) -> Table:
    """A new label is looked up by `label/role of W1`, and then by the label alone."""
    label = labels.get("/".join([entry.label, *entry.roles[:1]])) or labels.get(entry.label, entry.label)
    return evolve(entry, label=label)


def compile_entry(entry: Entry, lists: Mapping[str, Sequence[str]]) -> Pattern:
    if not entry.label.strip():
        raise df.DiscoFrameError("the label is empty.")
    if len(entry.roles) not in (0, 2):
        raise df.DiscoFrameError("roles must have two items: that of W1, and that of W2.")
    notation = parse(entry.pattern, lists)

    def any_of(phrases: Sequence[str], backward: bool = False) -> str:
        return regex(expand(phrases, lists), backward=backward)

    def guard(only: Sequence[str], never: Sequence[str], backward: bool) -> str:
        return (rf"(?=\s*+{any_of(only, backward)})" if only else "") + rf"(?!\s*+{any_of(never, backward)})"

    later = f"(?!{further_on(expand(entry.not_followed_by, lists))})" if entry.not_followed_by else ""
    sources = (
        sequence(notation.lead, backward=True),
        sequence(notation.trail),
        to_search_for(notation.separator),
        rf"[\s,\"“]*{any_of(entry.opens_after, True)}",
        guard(entry.only_after, entry.not_after, True),
        guard(entry.only_before, entry.not_before, False) + later,
    )
    not_with = _folded_search(expand(entry.not_with, lists)) if entry.not_with else None
    return Pattern(entry, notation.shape, notation.cues, sources, not_with)


def _folded_search(phrases: Sequence[str]) -> re.Pattern[bytes]:
    rests: dict[bytes, list[bytes]] = defaultdict(list)
    for words in (fold(phrase).split() for phrase in phrases):
        if not words:
            raise df.DiscoFrameError("not_with takes only phrases in the Latin alphabet.")
        rests[words[0]].append(b"".join(b" *%b " % word for word in words[1:]))
    return re.compile(
        b"|".join(b"%b (?<![a-z]%b )(?:%b)" % (first, first, b"|".join(group)) for first, group in rests.items())
    )

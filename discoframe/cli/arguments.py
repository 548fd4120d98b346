"""The arguments and options that several commands share."""

from collections.abc import Callable
from functools import wraps
from inspect import Parameter, Signature, signature
from pathlib import Path
from typing import Annotated, Any, NamedTuple

from typer import Argument, Option

import discoframe as df

_WHERE = "Files, folders, globs or - for standard input; plain or compressed."

ModelName = Annotated[str, Argument(metavar="MODEL", help="A model's folder or name.")]
Output = Annotated[Path | None, Option("-o", "--output", metavar="FILE", help="Write here, not to standard output.")]
PairOutput = Annotated[
    Path | None,
    Option("-o", "--output", metavar="FILE", help="Write here, not to standard output: JSON Lines, or .parquet."),
]
Reader = Annotated[str | None, Option("--reader", metavar="C", help="The reader, where the suffix should not choose.")]
Filters = Annotated[list[str] | None, Option("--filter", metavar="C", help="A filter. Repeat for several, in order.")]
Encoders = Annotated[list[str] | None, Option("--encoder", metavar="C", help="An encoder. Repeat for several.")]
Annotators = Annotated[
    list[str] | None, Option("--annotator", metavar="C", help="Prefer this annotator for the layers that it provides.")
]
Plugins = Annotated[list[Path] | None, Option("--plugin", metavar="FILE.py", help="Load a local plugin file.")]
Executor = Annotated[
    str | None, Option("--executor", metavar="C", help="Where the workers run, such as dask:address=HOST:8786.")
]
NoCache = Annotated[bool, Option("--no-cache", help="Neither use nor keep finished work in the cache.")]
By = Annotated[
    list[str] | None, Option("--by", metavar="COLUMN", help="Break the scores down by a column, such as orig_label.")
]
Column = Annotated[
    str | None, Option("--column", metavar="NAME", help="A file's predictions. By default predicted, or else label.")
]
Types = Annotated[
    list[str] | None, Option("--type", metavar="TYPE", help="Keep only this relation type, such as implicit.")
]
Labels = Annotated[str | None, Option("--labels", metavar="MAP", help="A label map: its name or its file.")]
Seed = Annotated[int, Option("--seed", metavar="N", help="Decides every random choice.")]
SkipBadFiles = Annotated[bool, Option("--skip-bad-files", help="Count a file that cannot be read, and go on.")]


class Texts(NamedTuple):
    """Which documents to read, and how."""

    paths: Annotated[list[str], Argument(metavar="TEXT...", help=f"Documents. {_WHERE}")]
    reader: Reader = None
    skip_bad_files: SkipBadFiles = False


class Pairs(NamedTuple):
    """Which pairs to read, and how."""

    paths: Annotated[list[str], Argument(metavar="PAIRS...", help=f"Pairs. {_WHERE}")]
    reader: Reader = None
    types: Types = None
    labels: Labels = None
    skip_bad_files: SkipBadFiles = False

    def read(self, registry: "df.Registry", *, keep_empty: bool = False) -> "df.PairSet":
        return df.read_pairs(self.paths, **self.keywords(), keep_empty=keep_empty, registry=registry)

    def keywords(self) -> dict[str, Any]:
        """All but the paths, as the library's calls take it."""
        return dict(zip(self._fields[1:], self[1:], strict=True)) | {"types": self.types or ()}


class Setup(NamedTuple):
    """What any job may be run with."""

    annotators: Annotators = None
    jobs: Annotated[int | None, Option("--jobs", "-j", metavar="N", help="Workers. By default, one a core.")] = None
    plugins: Plugins = None

    def keywords(self, registry: "df.Registry") -> dict[str, Any]:
        """The same, as the library's calls take it."""
        return {"annotators": self.annotators or (), "jobs": self.jobs, "registry": registry}


def with_groups_expanded(command: Callable[..., None]) -> Callable[..., None]:
    """The command as Typer must see it: with the fields of `Texts`, `Pairs` and `Setup` as parameters of its own."""
    own = signature(command).parameters
    groups = {name: each.annotation for name, each in own.items() if each.annotation in (Texts, Pairs, Setup)}
    flat = [
        parameter.replace(kind=Parameter.KEYWORD_ONLY)
        for name, each in own.items()
        for parameter in (signature(groups[name]).parameters.values() if name in groups else [each])
    ]

    @wraps(command)
    def expanded(**values: Any) -> None:
        grouped = {name: group(*map(values.pop, group._fields)) for name, group in groups.items()}
        command(**values, **grouped)

    expanded.__signature__ = Signature(flat)  # type: ignore[attr-defined]
    expanded.__annotations__ = {each.name: each.annotation for each in flat}
    return expanded

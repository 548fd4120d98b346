"""A suite: one config, filled in for each of several corpora."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Literal, NamedTuple, Self

from attrs import evolve, field, fields_dict, frozen

from discoframe.errors import DiscoFrameError, located
from discoframe.experiment import sweep
from discoframe.experiment.config import Config, Experiment
from discoframe.plugin.options import convert, option, structure

_VARIABLE = re.compile(r"(?<!\$)\{(\w+)\}")
_NAME = re.compile(r"\w[\w.-]*")
_ROLES = ("train", "pretrain", "test", "dev")


@frozen(kw_only=True)
class SuiteTable:
    """The `[suite]` table."""

    corpora: Any = field(
        metadata={"help": "Their names, each of which stands for `{corpus}`; or a table of each one's own options."}
    )
    train: Literal["each", "all"] = option("each", "Train a model for each corpus, or one on them all.")


class Origin(NamedTuple):
    """A corpus, and the config's name for one of its sets."""

    corpus: str
    set: str

    @property
    def name(self) -> str:
        """The set's name among those of all the corpora."""
        return f"{self.corpus}_{self.set}"


@frozen
class Suite:
    joint: bool
    """Whether one model is trained on all the corpora."""
    settings: dict[str, dict[str, Any]]
    """For each corpus, the dotted keys of the config that it sets."""
    variables: dict[str, dict[str, Any]]
    """For each corpus, its other options and its name, which stand for themselves in braces."""

    @classmethod
    def of(cls, tables: Mapping[str, Any]) -> Self | None:
        if not tables.get("suite"):
            return None
        with located("suite"):
            table = structure(SuiteTable, convert(tables["suite"], dict[str, Any]), "the table", "key")
        with located("suite.corpora"):
            given = table.corpora if isinstance(table.corpora, Mapping) else convert(table.corpora, tuple[str, ...])
            corpora = convert(
                given if isinstance(given, Mapping) else {n: {} for n in given}, dict[str, dict[str, Any]]
            )
            if not corpora or not all(map(_NAME.fullmatch, corpora)):
                raise DiscoFrameError("name one or more corpora, with letters, digits, dots, hyphens and underscores.")
            settings = {name: dict(_settings(options)) for name, options in corpora.items()}
            variables = {name: dict(_variables(name, options)) for name, options in corpora.items()}
            used = {name for text in _texts([tables, settings]) for name in _VARIABLE.findall(text)}
            for unused in {name for own in variables.values() for name in own} - used - {"corpus"}:
                raise DiscoFrameError(
                    f'no setting uses "{unused}". Write {{{unused}}} where it belongs, as in '
                    f'annotators = "basic:language={{{unused}}}", or set a key, such as "model.classifier".'
                )
        return cls(table.train == "all", settings, variables)

    def combinations(self, tables: Mapping[str, Any], corpus: str) -> list[sweep.Combination]:
        """The sweep's cells for one corpus. The sweep comes after the corpus's settings, and so overrules them."""
        own = sweep.copied({key: value for key, value in tables.items() if key != "suite"})
        with located(f'suite.corpora."{corpus}"'):
            for key, value in self.settings[corpus].items():
                sweep.set_key(own, key, sweep.copied(value))
            return [each._replace(tables=self._filled(each.tables, corpus)) for each in sweep.cells(own)]

    def _filled(self, value: Any, corpus: str) -> Any:
        """Braces around a name that no corpus defines, as in a prompt, are left alone."""
        if isinstance(value, Mapping):
            return {key: self._filled(item, corpus) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return [self._filled(item, corpus) for item in value]
        if not isinstance(value, str):
            return value

        def meaning(match: re.Match[str]) -> Any:
            if match[1] not in self.variables[corpus] and any(match[1] in own for own in self.variables.values()):
                raise DiscoFrameError(f'it has no "{match[1]}", which other corpora have. Give it one.')
            return self.variables[corpus].get(match[1], match[0])

        whole = _VARIABLE.fullmatch(value)
        return meaning(whole) if whole else _VARIABLE.sub(lambda match: sweep.show(meaning(match)), value)


def origins_of(configs: Mapping[str, Config], joint: bool) -> dict[str, Origin]:
    """The sets of one cell, by their names in the run. One model for all reads a set that never varies only once."""
    origins = [
        Origin(corpus, name)
        for corpus, config in configs.items()
        for name, table in config.data.items()
        if not joint or len(configs) == 1 or any(other.data.get(name) != table for other in configs.values())
    ]
    first, *others = configs.values()
    if others and all(other.data == first.data for other in others):
        raise DiscoFrameError("suite: every corpus has the same data. Put {corpus} in the paths of the data sets.")
    if len(named := {each.name: each for each in origins}) < len(origins):
        raise DiscoFrameError("suite: the names of two corpora run together with those of their sets. Rename one.")
    return named


def renamed(config: Config, names: Mapping[str, str]) -> Config:
    """The config with other names for some of its sets."""

    def new(name: str) -> str:
        return names.get(name, name)

    data = {
        new(name): evolve(table, borrow=table.borrow and {label: new(each) for label, each in table.borrow.items()})
        for name, table in config.data.items()
    }
    roles: dict[str, Any] = {role: tuple(map(new, getattr(config.evaluation, role))) for role in _ROLES}
    return evolve(config, data=data, evaluation=evolve(config.evaluation, **roles))


def joined(configs: Sequence[Config]) -> Config:
    """The config of one model that is trained and tested on the sets of them all."""
    first = configs[0]
    no_roles: dict[str, Any] = dict.fromkeys(_ROLES, ())
    shared = [
        (each.model, each.experiment.seed, each.experiment.annotators, evolve(each.evaluation, **no_roles))
        for each in configs
    ]
    if first.evaluation.folds or any(each != shared[0] for each in shared):
        raise DiscoFrameError(
            'suite: train = "all" fits one model on one split, so the corpora may differ only in their data, '
            'and there can be no folds. Leave those settings out, or set train = "each".'
        )
    roles: dict[str, Any] = {
        role: tuple(dict.fromkeys(name for each in configs for name in getattr(each.evaluation, role)))
        for role in _ROLES
    }
    data = {name: table for each in configs for name, table in each.data.items()}
    return evolve(first, data=data, evaluation=evolve(first.evaluation, **roles))


def suite_config(configs: Mapping[str, Mapping[str, Any]]) -> dict[str, Any]:
    """The corpora's whole configs as one: that of the first, and for each corpus the tables in which they differ."""
    parts = {
        corpus: {key: config[key] for key in ("seed", "annotators")}
        | {f"{top}.{key}": value for top in ("data", "model", "evaluation") for key, value in config[top].items()}
        for corpus, config in configs.items()
    }
    corpora = {
        corpus: {key: value for key, value in own.items() if any(other.get(key) != value for other in parts.values())}
        for corpus, own in parts.items()
    }
    return {**next(iter(configs.values())), "suite": {"train": "each", "corpora": corpora}}


def _is_setting(key: str) -> bool:
    return key.partition(".")[0] in fields_dict(Experiment)


def _settings(options: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """TOML reads an unquoted dotted key as nested tables, which are joined again. A quoted key is left whole."""
    for key, value in options.items():
        if not prefix and not _is_setting(key):
            continue
        if sweep.is_fixed(prefix + key):
            raise DiscoFrameError(f'"{prefix}{key}" is the same for a whole run, so no corpus can set it.')
        if isinstance(value, Mapping) and "use" not in value and "." not in key:
            yield from _settings(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def _variables(corpus: str, options: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    yield "corpus", corpus
    for key, value in options.items():
        if not _is_setting(key):
            if isinstance(value, Mapping) and "use" not in value:
                raise DiscoFrameError(f'put a name that has dots in quotes, as in "{corpus}.{key}" = {{ ... }}.')
            yield key, value


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, Mapping | list | tuple):
        for item in value.values() if isinstance(value, Mapping) else value:
            yield from _texts(item)
    elif isinstance(value, str):
        yield value

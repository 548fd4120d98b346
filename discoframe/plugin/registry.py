"""The Registry: every plugin that is present, and the components that they offer."""

import os
import re
from collections.abc import Callable, Iterable, Mapping
from copy import copy
from functools import partial
from pathlib import Path
from traceback import walk_tb
from typing import Any

import attrs
import pluggy

from discoframe.errors import DiscoFrameError, PluginError, suggest
from discoframe.plugin import hooks
from discoframe.plugin.component import Choice, Component
from discoframe.plugin.discovery import installed_plugins, load_file
from discoframe.plugin.manifest import check_api, load_built_in
from discoframe.plugin.options import file_options, is_path, parse_choice, structure, values_of
from discoframe.plugin.secrets import concealed, revealed, variables, without_secrets
from discoframe.plugin.spec import Entry, Spec, describe

BUILT_IN = "discoframe"


class Registry:
    """The built-ins, the installed plugins (unless `installed` is false), and `plugins`.

    Each of `plugins` is the path of a local file, or any object with `@hookimpl` methods.
    A plugin that cannot be loaded is recorded in `broken` and offers nothing.
    """

    def __init__(self, plugins: Iterable[object] = (), *, installed: bool = True) -> None:
        self._manager = _manager()
        self._entries: list[Entry] = []
        self._files: dict[Path, str] = {}
        """The provider of each local file."""
        self.broken: dict[str, str] = {}
        """What is wrong with each broken plugin, by its name."""
        built_in, self.defaults = load_built_in()
        self._register(BUILT_IN, built_in)
        for provider, load in installed_plugins() if installed else ():
            self._admit(provider, load)
        for plugin in plugins:
            self.add(plugin)

    def add(self, plugin: object, name: str | None = None) -> None:
        """Add a local file or a plugin object. `name` is its provider, as in `provider/component`."""
        if isinstance(plugin, str | os.PathLike):
            path = Path(plugin)
            if not path.is_file():
                raise DiscoFrameError(f"there is no plugin file {path}.")
            # A file that is added again, perhaps mended or under another name, takes the place of its earlier self.
            file = path.resolve()
            provider = name or self._files.get(file, path.name)
            self.broken.pop(self._files.get(file, provider), None)
            self._entries = [entry for entry in self._entries if entry.source != file]
            self._manager.unregister(name=f"{self._files.get(file)}#{file}")
            self._files[file] = provider
            self._admit(provider, partial(load_file, path), file)
        else:
            self._admit(name or str(getattr(plugin, "__name__", type(plugin).__name__)), lambda: plugin)

    def register(self, kind: str, name: str, target: type | Path | Spec) -> None:
        """Offer one component under the provider `code`, without writing a hook."""
        self._offer([_entry(hooks.known_kind(kind), name, "code", target)])

    def copy(self) -> "Registry":
        """A registry with the same plugins, which further ones can be added to."""
        return copy(self)

    def __deepcopy__(self, memo: object) -> "Registry":
        return self.copy()

    def __getstate__(self) -> tuple[Any, ...]:
        observers = [(name, plugin) for name, plugin in self._manager.list_name_plugin() if self._observes(plugin)]
        return list(self._entries), dict(self._files), dict(self.broken), self.defaults, observers

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self._entries, self._files, self.broken, self.defaults, observers = state
        self._manager = _manager()
        for name, plugin in observers:
            self._manager.register(plugin, name)

    def entries(self, kind: str | None = None) -> list[Entry]:
        return [entry for entry in self._entries if kind in (None, entry.kind)]

    def name_of(self, entry: Entry) -> str:
        """The shortest name that selects an entry."""
        if entry.provider == BUILT_IN:
            return entry.name
        rivals = [other for other in self.entries(entry.kind) if other.name == entry.name]
        return entry.name if len(rivals) == 1 else entry.qualified

    def find(self, kind: str, name: str) -> Entry:
        entries = self.entries(kind)
        found = [entry for entry in entries if name in (self.name_of(entry), entry.qualified)]
        if found:
            return found[-1]
        noun = kind.replace("_", " ")
        if rivals := [entry.qualified for entry in entries if entry.name == name]:
            raise DiscoFrameError(f'several plugins offer the {noun} "{name}". Write one of: {", ".join(rivals)}.')
        advice = suggest(name, map(self.name_of, entries))
        if others := [entry.kind for entry in self._entries if entry.name == name]:
            advice = f"That is the name of one of the {others[0].replace('_', ' ')}s. {advice}"
        raise DiscoFrameError(f'there is no {noun} "{name}". {advice}{self._broken_note()}')

    def named(self, name: str) -> list[Entry]:
        """The entries of any kind that have this name."""
        if found := [entry for entry in self._entries if name in (entry.name, entry.qualified)]:
            return found
        advice = suggest(name, {self.name_of(entry) for entry in self._entries})
        raise DiscoFrameError(f'there is no component "{name}". {advice}{self._broken_note()}')

    def file(self, kind: str, name: str, base: Path = Path()) -> Path:
        """A label map or pattern pack by its name, or any file by its path from `base`."""
        if is_path(kind, name):
            path = base / Path(os.path.expandvars(name)).expanduser()
            if not path.exists():
                raise DiscoFrameError(f"there is no file {path}.")
            return path.resolve()
        return self.find(kind, name).file()

    def build(self, kind: str, choice: Choice, base: Path | None = Path()) -> Component[Any]:
        """The component that a name, a table or an instance selects, with its options checked.

        Options that name files are looked up from `base`, or left as they are if it is None.
        """
        if isinstance(choice, Component):
            return choice
        entry: Entry | None
        if isinstance(choice, str | Mapping):
            name, options = _name_and_options(kind, choice)
            entry = self.find(kind, name)
            cls = entry.load()
            values = revealed(entry.name, cls, options)
            try:
                instance: object = structure(cls, values, name)
            except DiscoFrameError as error:
                raise DiscoFrameError(without_secrets(str(error), variables(entry.name, cls, values))) from None
        else:
            instance = choice() if isinstance(choice, type) else choice
            entry = self._entry_for(kind, type(instance))
        name = self.name_of(entry) if entry else type(instance).__name__
        located = instance if base is None else self._with_files(instance, base)
        options = concealed(entry.name if entry else name, type(instance), values_of(instance))
        return Component(kind, name, located, options, entry, given=instance is choice)

    def is_observed(self, hook: str) -> bool:
        """Internal: whether an event is worth making."""
        return bool(getattr(self._manager.hook, f"discoframe_{hook}").get_hookimpls())

    def notify(self, hook: str, event: object) -> None:
        """Internal: call an observing hook. An observer's exception is reported as its plugin's."""
        caller = getattr(self._manager.hook, f"discoframe_{hook}")
        try:
            caller(event=event)
        except Exception as error:
            owners = {getattr(each.function, "__code__", None): each.plugin_name for each in caller.get_hookimpls()}
            # The exception has passed through any wrappers, so the innermost observer is the one that raised it.
            passed = [owners[frame.f_code] for frame, _ in walk_tb(error.__traceback__) if frame.f_code in owners]
            culprit = f"the plugin {passed[-1].partition('#')[0]}" if passed else "a plugin"
            raise PluginError(f"{culprit} failed in discoframe_{hook}: {describe(error)}") from error

    def _broken_note(self) -> str:
        return "".join(f" The plugin {plugin} is broken: {why}" for plugin, why in self.broken.items())

    def _admit(self, provider: str, load: Callable[[], object], source: Path | None = None) -> None:
        try:
            self._register(provider, load(), source)
        except (Exception, SystemExit) as error:
            self.broken[provider] = describe(error)

    def _register(self, provider: str, plugin: object, source: Path | None = None) -> None:
        if self._manager.is_registered(plugin):
            return
        check_api(getattr(plugin, "DISCOFRAME_API", hooks.API_VERSION))
        trial = _validated(plugin)
        entries = [
            attrs.evolve(_entry(kind, name, provider, target), source=source)
            for kind in hooks.KINDS
            for offer in getattr(trial.hook, f"discoframe_{kind}s")()
            for name, target in _as_mapping(kind, offer).items()
        ]
        self._manager.register(plugin, f"{provider}#{source or id(plugin)}")
        self._offer(entries)

    def _observes(self, plugin: object) -> bool:
        return any(caller.spec and caller.spec.argnames for caller in self._manager.get_hookcallers(plugin) or ())

    def _offer(self, entries: list[Entry]) -> None:
        offered_again = {(entry.kind, entry.qualified) for entry in entries}
        self._entries = [entry for entry in self._entries if (entry.kind, entry.qualified) not in offered_again]
        self._entries += entries

    def _entry_for(self, kind: str, cls: type) -> Entry | None:
        targets = (cls, f"{cls.__module__}:{cls.__qualname__}")
        return next((entry for entry in self.entries(kind) if entry.spec.target in targets), None)

    def _with_files(self, instance: Any, base: Path) -> Any:
        paths: dict[str, Any] = {}
        for name, kind in file_options(instance).items():
            if isinstance(value := values_of(instance)[name], tuple | list):
                paths[name] = tuple([str(self.file(kind, str(item), base)) for item in value])
            else:
                paths[name] = str(self.file(kind, str(value), base))
        return attrs.evolve(instance, **paths) if paths else instance


def _manager() -> pluggy.PluginManager:
    manager = pluggy.PluginManager("discoframe")
    manager.add_hookspecs(hooks)
    return manager


def _validated(plugin: object) -> pluggy.PluginManager:
    """A manager of this plugin alone, so that its faults touch no other."""
    trial = _manager()
    known = [name for name in vars(hooks) if name.startswith("discoframe_")]
    trial.register(plugin)
    implemented = [caller.name for caller in trial.get_hookcallers(plugin) or ()]
    for name in implemented:
        if name not in known:
            raise PluginError(f'there is no hook "{name}". {suggest(name, known)}')
    for name in known:
        if name not in implemented and trial.parse_hookimpl_opts(plugin, name) is None and hasattr(plugin, name):
            raise PluginError(f"{name} lacks the @discoframe.hookimpl decorator.")
    if not implemented:
        raise PluginError("it implements no hook.")
    return trial


def _as_mapping(kind: str, offer: object) -> Mapping[str, Any]:
    if not isinstance(offer, Mapping):
        raise PluginError(f"discoframe_{kind}s must return a dict from names to {kind}s.")
    return offer


def _entry(kind: str, name: str, provider: str, target: object) -> Entry:
    wanted = Path if kind in hooks.FILE_KINDS else type
    if not isinstance(name, str) or not name or set(name) & set(":/, "):
        raise PluginError(f"{name!r} cannot name a component: leave out spaces, commas, colons and slashes.")
    if not isinstance(target.target if isinstance(target, Spec) else target, str | wanted):
        raise PluginError(f'the {kind} "{name}" must be a {"path" if wanted is Path else "class"} or a Spec.')
    spec = target if isinstance(target, Spec) else Spec(target)
    try:
        re.compile(spec.opening)
    except re.error as error:
        raise PluginError(f'the `opening` of "{name}" is not a regular expression: {error}.') from None
    return Entry(kind, name, provider, spec)


def _name_and_options(kind: str, choice: str | Mapping[str, Any]) -> tuple[str, dict[str, Any]]:
    if isinstance(choice, str):
        return parse_choice(choice)
    options = dict(choice)
    if not isinstance(use := options.pop("use", None), str):
        raise DiscoFrameError(f'the table must name its {kind}, as in {{ use = "name" }}.')
    name, inline = parse_choice(use)
    return name, inline | options

"""What a plugin says of a component before it is imported."""

from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from attrs import frozen

from discoframe.errors import DiscoFrameError, PluginError


@frozen
class Spec:
    """An entry of a manifest, or a value returned by a hook."""

    target: Any
    """A class or `"module:Class"`; for label maps and pattern packs, a path or `"package:file.toml"`."""
    summary: str = ""
    suffixes: tuple[str, ...] = ()
    """For a reader, the file suffixes that select it."""
    opening: str = ""
    """For a reader, a regular expression for the start of its files, used where the suffix does not decide."""
    extra: str = ""
    """The extra of the plugin's distribution that the component needs."""
    modules: tuple[str, ...] = ()
    """The top-level modules that show whether that extra is installed."""
    ignores: tuple[str, ...] = ()
    """For a reader, the names of files that its format keeps beside its data. In a folder they are passed over."""
    secondary: bool = False
    """For a reader, whether its files in a folder are often only notes about a corpus. `analyze` reads them there, but
    other commands only if the folder holds nothing else. One that cannot be read is then counted, and stops nothing."""


@frozen
class Entry:
    """A named spec and the plugin that offers it."""

    kind: str
    name: str
    provider: str
    spec: Spec
    source: Path | None = None
    """The local file that offers it, if one does."""

    @property
    def qualified(self) -> str:
        return f"{self.provider}/{self.name}"

    @property
    def summary(self) -> str:
        documented = self.spec.target.__doc__ if isinstance(self.spec.target, type) else None
        return self.spec.summary or (documented or "").strip().partition("\n")[0]

    def missing(self) -> str | None:
        """What to install before this can run, if anything."""
        if all(find_spec(module.partition(".")[0]) for module in self.spec.modules):
            return None
        wanted = f"{self.provider}[{self.spec.extra}]" if self.spec.extra else " ".join(self.spec.modules)
        return f'the {self.kind} "{self.name}" is not installed in full. Run: pip install "{wanted}"'

    def load(self) -> type:
        """Import the component's class."""
        if isinstance(self.spec.target, type):
            return self.spec.target
        try:
            module, _, name = self.spec.target.partition(":")
            loaded = getattr(import_module(module), name)
        except (Exception, SystemExit) as error:
            if missing := self.missing():
                raise DiscoFrameError(missing) from error
            raise PluginError(
                f'the {self.kind} "{self.name}" of {self.provider} cannot be imported: {describe(error)}'
            ) from error
        if not isinstance(loaded, type):
            raise PluginError(f'the {self.kind} "{self.name}" of {self.provider} must be a class.')
        return loaded

    def file(self) -> Path:
        """Where a label map or pattern pack is."""
        if not isinstance(self.spec.target, Path):
            return package_file(self.spec.target)
        if not self.spec.target.is_file():
            raise PluginError(f'{self.provider} offers "{self.name}" as {self.spec.target}, which is no file.')
        return self.spec.target.resolve()


def package_file(target: str) -> Path:
    """Find `package:file` without importing the package."""
    package, _, name = target.partition(":")
    top, *below = package.split(".")
    found = find_spec(top) if top else None
    for folder in (found and found.submodule_search_locations) or ():
        if (path := Path(folder, *below, name)).exists():
            return path
    raise PluginError(f'there is no file "{name}" in an installed package "{package}".')


def describe(error: BaseException) -> str:
    return str(error) if isinstance(error, DiscoFrameError) else f"{type(error).__name__}: {error}"

"""Tables of named things that installed plugins can add to."""

import logging
import threading
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Protocol

from .errors import ClassifuseError
from .names import look_up

ENTRY_POINTS = "classifuse.plugins"


class Named(Protocol):
    @property
    def name(self) -> str: ...


class Plugins:
    """Imports each installed plugin once, the first time that something beyond the built-in names is needed."""

    def __init__(self) -> None:
        self.registries: dict[str, Registry[Any]] = {}
        self.revision = 0  # counts the entries that were replaced, whose fits are then out of date
        self._problems: dict[str, str] = {}
        self._packages: dict[str, str] = {}  # the plugin that each top-level package belongs to
        self._loading = ""
        self._loaded = False
        self._lock = threading.RLock()

    def load(self) -> None:
        with self._lock:
            if self._loaded:
                return
            self._loaded = True  # set first, because a plugin that registers something comes back here
            from importlib.metadata import entry_points

            for point in sorted(entry_points(group=ENTRY_POINTS), key=lambda point: point.value):
                self._loading = point.dist.name if point.dist else point.name
                self._packages[point.value.partition(".")[0]] = self._loading
                before = self.additions()
                try:
                    point.load()
                except (Exception, SystemExit) as error:
                    self._restore(before)
                    self._report(f"{type(error).__name__}: {error}")
                finally:
                    self._loading = ""

    def _report(self, reason: str) -> None:
        import multiprocessing

        message = self._problems[self._loading] = f"The plugin “{self._loading}” could not be loaded ({reason})."
        if multiprocessing.parent_process() is None:  # a study's workers would all repeat it
            logging.getLogger("classifuse").warning(message)

    def problems(self) -> Mapping[str, str]:
        """A message for each plugin that could not be loaded."""
        self.load()
        return self._problems

    def owner_of(self, function: object) -> str:
        """The plugin that is registering a function, or nothing for a script's own."""
        self.load()
        return self._loading or self._packages.get(str(function.__module__).partition(".")[0], "")

    def additions(self) -> dict[str, dict[str, Any]]:
        """Everything that is not built in, by registry."""
        return {what: dict(registry.added) for what, registry in self.registries.items()}

    def _restore(self, additions: Mapping[str, dict[str, Any]]) -> None:
        for what, registry in self.registries.items():
            registry.added = additions.get(what, {})

    def adopt(self, additions: Mapping[str, dict[str, Any]], revision: int) -> None:
        """In a worker process, take over what the program registered, so that both know the same names."""
        for what, entries in additions.items():
            self.registries[what].added.update(entries)
        self.revision = revision


PLUGINS = Plugins()


class Registry[T: Named](Mapping[str, T]):
    """The built-in entries, and then those that were registered."""

    def __init__(self, what: str, built_in: Iterable[T]) -> None:
        self.what = what
        self.built_in = {entry.name: entry for entry in built_in}
        self.added: dict[str, T] = {}
        PLUGINS.registries[what] = self

    def __getitem__(self, name: str) -> T:
        if name in self.built_in:
            return self.built_in[name]
        if name not in self.added:
            PLUGINS.load()
        return self.added[name]

    def __iter__(self) -> Iterator[str]:
        PLUGINS.load()
        return iter([*self.built_in, *self.added])

    def __len__(self) -> int:
        PLUGINS.load()
        return len(self.built_in) + len(self.added)

    def add(self, entry: T) -> None:
        if entry.name in self.built_in:
            raise ClassifuseError(f"There is already a built-in {self.what} called “{entry.name}”.")
        if entry.name in self.added:
            PLUGINS.revision += 1
        self.added[entry.name] = entry

    def named(self, name: str, plugin: str = "") -> T:
        """The entry, or an error. `plugin` is where it came from when it was chosen."""
        if isinstance(name, str) and name in self.built_in:
            return self.built_in[name]
        if plugin and name not in self:
            reason = PLUGINS.problems().get(plugin, "Install it, and try again.")
            raise ClassifuseError(f"The {self.what} “{name}” needs the plugin “{plugin}”. {reason}")
        return look_up(self, name, self.what)

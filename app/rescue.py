"""Offering back the unsaved work that a killed window left."""

from ..core.base.errors import ClassifuseError
from .dialogs.prompts import show_error
from .dialogs.reading import read_source
from .files import Files
from .panels.bars import Banner
from .recovery import Copy, Recovery, find_orphan
from .state import State


class Rescue:
    def __init__(self, banner: Banner, recovery: Recovery, files: Files) -> None:
        self.banner, self.recovery, self.files = banner, recovery, files
        self.orphan: Copy | None = None

    def offer(self) -> None:
        self.orphan = find_orphan()
        self.banner.hide()
        if self.orphan:
            choices = {"Restore": self._restore, "Discard": self._discard, "Later": self.banner.hide}
            self.banner.say("Classifuse stopped while a scene had unsaved changes.", choices)

    def _restore(self) -> None:
        assert self.orphan
        try:
            opened = read_source(self.banner, self.orphan.path)
            if isinstance(opened, State) and self.files.replace(state := State(opened.scene, None)):
                self.recovery.adopt(self.orphan, state)
                self.offer()
        except ClassifuseError as error:
            show_error(self.banner, str(error))

    def _discard(self) -> None:
        assert self.orphan
        self.orphan.discard()
        self.offer()

    def close(self) -> None:
        if self.orphan:
            self.orphan.lock.unlock()

"""What the two experiments share: settings on the left, Run and Cancel, and results that can go stale."""

from collections.abc import Callable
from typing import Any

from PySide6.QtWidgets import QHBoxLayout, QPushButton, QVBoxLayout, QWidget

from ...core.base.errors import ClassifuseError
from ...core.evaluation.protocol import PARAMS, plan
from ...core.fitting.effort import effort_warning
from ...core.fitting.lineup import Lineup
from ...core.scene.recipes import variants, without_operating_point
from ...core.scene.scene import Scene
from ..dialogs.prompts import may_start
from ..document import Document
from ..fields import ProgressBar, named, row, text_label
from ..forms import Form
from ..worker import Worker


def inputs_of(scene: Scene) -> object:
    """All that a study's results depend on, besides its methods."""
    return scene.data_key, scene.priors, scene.views


class StudyPage(QWidget):
    def __init__(self, document: Document, introduction: str) -> None:
        super().__init__()
        self.document = document
        self.tested: Scene | None = None
        self.result: Any = None  # as it is shown, and saved with the scene
        self.protocol = Form(PARAMS)
        self.start = named(QPushButton("Run"), "Run", "Start, or cancel")
        self.export = named(QPushButton("Export…"), "Export the results", "Save the results, with their protocol")
        self.progress = named(ProgressBar(), "Progress", "How far the study has come")
        self.status = text_label(introduction, "faint")
        self.controls = settings = QWidget()
        settings.setFixedWidth(250)
        self.settings, self.results = QVBoxLayout(settings), QVBoxLayout()
        self.settings.setContentsMargins(0, 0, 6, 0)
        self.results.addWidget(self.status)
        layout = QHBoxLayout(self)
        layout.addWidget(settings)
        layout.addLayout(self.results, 1)
        self.worker = Worker(self)
        self.worker.delivered.connect(self.show_result)
        self.worker.failed.connect(self.status.setText)
        self.worker.progressed.connect(self.progress.show_progress)
        self.worker.finished.connect(self._buttons)
        self.start.clicked.connect(self._start_or_cancel)
        self.stale = text_label("The scene has changed since this ran. Run it again.", "alarm")
        self.results.addWidget(self.stale)
        document.changed.connect(self.follow)

    def add_settings(self, *widgets: QWidget) -> None:
        for widget in (*widgets, self.protocol, row(self.start, self.export), self.progress):
            self.settings.addWidget(widget)
        self.settings.addStretch()
        self._buttons()
        self.follow()

    def follow(self) -> None:
        scene = self.document.scene
        self.stale.setVisible(self.tested is not None and not self.covers(scene))
        self.protocol.rows.setRowVisible(0, not scene.designed)

    def covers(self, scene: Scene) -> bool:
        """Whether the results still speak of a scene. Picking another of the methods does not outdate them."""
        assert self.tested
        if inputs_of(scene) != inputs_of(self.tested):
            return False
        own, tested = without_operating_point(scene.recipe), without_operating_point(self.tested.recipe)
        return own == tested or own in variants(self.tested, tested)

    @property
    def finished(self) -> bool:
        return self.result is not None and not self.worker.busy and self.covers(self.document.scene)

    def start_from(self, saved: Any) -> None:
        """For a scene that has just been opened, with the result that it was saved with, or None."""
        self.worker.cancel()
        self.tested = self.document.scene if saved else None
        self.status.setText("Press Run.")
        self.show_result(None)  # or what was picked in the last scene's would carry over
        self.show_result(saved)
        self._buttons()

    def set_editing(self, editing: bool) -> None:
        self.controls.setVisible(editing or self.result is None)

    def _start_or_cancel(self) -> None:
        if self.worker.busy:
            self.worker.cancel()
            self.status.setText(f"Cancelled. {self.status.text()}" if self.result else "Cancelled.")
            return
        if not may_start(self, self._warning(self.document.scene)):
            return
        self.show_result(None)
        self.tested = self.document.scene
        self.status.setText("Running…")
        self.progress.setValue(0)
        self.worker.submit(self.work(self.tested, dict(self.protocol.values)))
        self._buttons()
        self.follow()

    def _warning(self, scene: Scene) -> str:
        try:
            return effort_warning(*self.lineup(scene), plan(scene, **self.protocol.values).n_splits)
        except ClassifuseError:  # the study will stop at once, and say why
            return ""

    def lineup(self, scene: Scene) -> Lineup:
        """The methods that the present settings would run."""
        raise NotImplementedError

    def _buttons(self) -> None:
        self.start.setText("Cancel" if self.worker.busy else "Run")
        self.progress.setVisible(self.worker.busy)
        self.export.setEnabled(not self.worker.busy and self.result is not None)

    def work(self, scene: Scene, protocol: dict[str, int]) -> Callable[[], Any]:
        """The job, bound to the present settings. It yields the results so far."""
        raise NotImplementedError

    def show_result(self, result: Any) -> None:
        raise NotImplementedError

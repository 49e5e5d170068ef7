"""The At the Cursor section: the decision at one point, worked with real numbers."""

from functools import partial

import numpy as np
from PySide6.QtCore import QTimer, Signal

from ...core.base.arrays import Array
from ...core.display.charts import Grid
from ...core.display.look import heat_colours
from ...core.display.probe import WorkedDecision, worked_decision
from ...core.scene.plane import frames
from ...core.scene.scene import Scene
from ..document import Document
from ..fields import text_label
from ..theme import Theme
from ..worker import Worker
from .grids import Grids
from .section import Section

HINT = "Point at the plot to see the decision worked out. Click to pin the point."
EVERY_MS = 50
STALE_MS = 400


def _probability(value: float, brief: bool) -> str:
    if value < 0:  # the sum rule's prior term
        return f"−{_probability(-value, brief) or 0}"
    if brief:
        return f"{value:.2g}" if value >= 0.995 else f"{value:.2f}"[1:] if value >= 0.005 else ""
    return f"{value:.0e}".replace("e-0", "e-") if 0 < value < 0.0005 else f"{value:.3f}"


def _work(scene: Scene, point: Array) -> tuple[Scene, Array, WorkedDecision]:
    return scene, point, worked_decision(scene, point)


class ProbeSection(Section):
    pinned_shown = Signal()  # the working for a new pin is laid out, so it can be scrolled into view

    def __init__(self, document: Document, theme: Theme) -> None:
        super().__init__(document, theme, "At the cursor", HINT)
        self.point: Array | None = None
        self.pinned = self._unseen = False
        self.working: WorkedDecision | None = None
        self.decision, self.notes = text_label("", "strong"), text_label(HINT, "faint")
        self.grids = Grids(theme, "The decision at the cursor")
        self.add(self.decision, self.grids, self.notes)
        self.worker = Worker(self)
        self.worker.delivered.connect(self._receive)
        self.worker.failed.connect(self._clear)
        self._due = QTimer(self, singleShot=True, interval=EVERY_MS)
        self._due.timeout.connect(self._submit)
        self._late = QTimer(self, singleShot=True, interval=STALE_MS)
        self._late.timeout.connect(self._mark_stale)
        document.opened.connect(partial(self.point_at, None, False))

    def point_at(self, point: Array | None, pinned: bool) -> None:
        self.point, self.pinned, self._unseen = point, pinned, pinned
        self.reload()

    def refresh(self) -> None:
        if self.point is None or len(self.point) != len(self.document.scene.features):
            self.point = None
            self.worker.cancel()
            self._clear(HINT)
            return
        if not self._due.isActive():
            self._due.start(EVERY_MS * (4 if self.document.gesture else 1))
        if not self._late.isActive():
            self._late.start()

    def _mark_stale(self) -> None:
        self.grids.set_stale()
        self.decision.setEnabled(False)
        self.notes.setText("Working…")

    def _submit(self) -> None:
        if self.point is not None:
            self.worker.submit(partial(_work, self.document.scene, self.point), patience=0.1)

    def _clear(self, message: str) -> None:
        self.working = None
        self._late.stop()
        self.decision.hide()
        self.grids.show_grids([], self.theme)
        self.notes.setText(message)

    def _receive(self, result: tuple[Scene, Array, WorkedDecision]) -> None:
        scene, point, self.working = result
        across, up = frames(scene)[0].project(point)
        self.decision.setText(f"({across:.4g}, {up:.4g})  →  {self.working.decision}")
        self.decision.setEnabled(True)
        self.decision.show()
        self._late.stop()
        if scene is not self.document.scene and (self._due.isActive() or self.worker.has_waiting):
            self._late.start()
        grids, last = [], None
        for table in self.working.tables:
            label, values = scene.labels[table.label], np.nan_to_num(table.values)
            cells = [[_probability(value, len(label.classes) > 4) for value in row] for row in values.tolist()]
            heat = heat_colours(values.clip(0, 1), self.theme.look.colours(label), self.theme.look)
            columns = () if table.label == last else label.names
            grids.append(Grid(table.title, columns, table.rows, cells, heat))
            last = table.label
        self.grids.show_grids(grids, self.theme)
        self.notes.setText("\n".join([*self.working.notes, "Pinned. Esc lets go." if self.pinned else "Click to pin."]))
        if self._unseen:
            self._unseen = False
            QTimer.singleShot(20, self, self.pinned_shown.emit)

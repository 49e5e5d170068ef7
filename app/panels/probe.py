"""The At the Cursor section: the decision at one point, worked with real numbers."""

import dataclasses
from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QWidget

from ...core.display.charts import Grid
from ...core.display.probe import Probe, WorkedDecision, feature_grid, worked_decision
from ...core.scene.scene import Scene
from ..document import Document
from ..fields import named, text_label
from ..follower import Follower
from ..theme import Theme
from .exchange import ExchangeView
from .grids import Grids
from .section import Section

HINT = "Point at the plot to see the decision worked out. Click to pin the point."
CHAIN_TIP = (
    "Above: each label's last guess is the hint for the other, and the experts share it out. "
    "Below: p and q in each round, from the blank guess to the equilibrium."
)
EVERY_MS = 50
STALE_MS = 400


class ProbeSection(Section):
    pinned_shown = Signal()  # the working for a new pin is laid out, so it can be scrolled into view

    def __init__(self, document: Document, theme: Theme) -> None:
        super().__init__(document, theme, "At the cursor", HINT)
        self.probe: Probe | None = None
        self.pinned = self._unseen = False
        self.working: WorkedDecision | None = None
        self.decision, self.notes = text_label("", "strong"), text_label(HINT, "faint")
        self.grids = Grids(theme, "The decision at the cursor")
        self.features = Grids(theme, "The features at the cursor")
        self.chain = named(ExchangeView(theme), "The chain at the cursor", CHAIN_TIP)
        self.add(self.decision, self.chain, self.grids, self.features, self.notes)
        self.worker = Follower(self, document, self._work_now, EVERY_MS, STALE_MS, patience=0.1)
        self.worker.delivered.connect(self._receive)
        self.worker.failed.connect(self._clear)
        self.worker.went_stale.connect(self._mark_stale)
        document.opened.connect(partial(self.point_at, None, False))

    @property
    def gist(self) -> QWidget:
        """The last part that must be in view for a new pin. With the chain's tables too, the scores would not be."""
        return self.notes if self.chain.isHidden() else self.chain

    def point_at(self, probe: Probe | None, pinned: bool) -> None:
        self.probe, self.pinned, self._unseen = probe, pinned, pinned
        self.reload()

    def refresh(self) -> None:
        if self.probe is None or len(self.probe.point) != len(self.document.scene.features):
            self.probe = None
            self.worker.cancel()
            self._clear(HINT)
            return
        self.worker.ask()

    def _mark_stale(self) -> None:
        self.grids.set_stale()
        self.decision.setEnabled(False)
        self.notes.setText("Working…")

    def _work_now(self) -> Callable[[], object]:
        scene, probe = self.document.scene, self.probe
        return lambda: probe and (scene, probe, worked_decision(scene, probe.point))

    def _clear(self, message: str) -> None:
        self.working = None
        self.decision.hide()
        self.chain.hide()
        for grids in (self.grids, self.features):
            grids.show_grids([], self.theme)
        self.notes.setText(message)
        self.notes.show()

    def _receive(self, result: tuple[Scene, Probe, WorkedDecision] | None) -> None:
        if result is None:  # the probe went while this section was folded
            return
        scene, probe, self.working = result
        across, up = probe.place
        self.decision.setText(f"({across:.4g}, {up:.4g})  →  {self.working.decision}")
        self.decision.setEnabled(True)
        self.decision.show()
        grids, last = [], None
        tables = self.working.tables
        if self.working.exchange:  # each guess goes under the matrix that multiplies it
            matrix_p, matrix_q, p, q = tables
            tables = [matrix_p, dataclasses.replace(q, title=""), matrix_q, dataclasses.replace(p, title="")]
        for table in tables:
            label, look = scene.labels[table.label], self.theme.look
            heat = table.heat(scene, look)
            columns = [] if table.label == last else [label.names[position] for position in table.classes]
            grids.append(Grid(table.title, columns, table.rows, table.cells(), heat))
            last = table.label
        self.chain.show_exchange(self.working.exchange, scene.labels, self.theme)
        self.grids.show_grids(grids, self.theme)
        self.features.show_grids(list(filter(None, [feature_grid(scene, probe)])), self.theme)
        self.notes.setText("\n".join([*self.working.notes, "Pinned. Esc lets go." if self.pinned else "Click to pin."]))
        self.notes.setVisible(self.editing or not self.working.exchange)
        if self._unseen:
            self._unseen = False
            QTimer.singleShot(20, self, self.pinned_shown.emit)

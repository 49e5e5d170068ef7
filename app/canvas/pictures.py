"""When the plots' pictures are drawn, and how well: a draft, the live picture, and then every pixel."""

from functools import partial

from PySide6.QtCore import QObject, QTimer, Signal

from ...core.display.picture import Picture
from ..follower import RIGHT_OF_WAY
from ..worker import Worker
from .drawing import Delivery, Drawing, Request, draw
from .stage import TURN_MS, Stage

PATIENCE = 0.2  # seconds that a running picture may take before the next edit cancels it
PAUSE_MS = 350  # after this long without an edit, every pixel is checked
DRAFT_MS = 150  # during a drag, a draft stands for this long before the slow picture is begun
PROMPT_MS = 35  # handles wait for a picture that comes within this time, and both are painted together
LATE_MS = 150  # after this long without a picture, the scores wait for it
SLOW_MS = 300  # after this long without a picture, the old one is shown as out of date


class Pictures(QObject):
    received = Signal(object)  # a delivery
    repaint_wanted = Signal()

    def __init__(self, parent: QObject, stage: Stage) -> None:
        super().__init__(parent)
        self.stage = stage
        self.request: Request | None = None
        self.shown: Delivery | None = None
        self._prompt = False  # the last one came within `PROMPT_MS`
        self.worker = Worker(self)
        self.worker.delivered.connect(self._receive)
        self.worker.failed.connect(self._fail)
        self.worker.progressed.connect(self._progress)
        self.worker.finished.connect(self._rest)
        self._asked = QTimer(self, singleShot=True, interval=0)
        self._asked.timeout.connect(self._begin)
        self._pause = QTimer(self, singleShot=True)
        self._pause.timeout.connect(self._refine)
        self._slow = QTimer(self, singleShot=True, interval=SLOW_MS)
        self._slow.timeout.connect(partial(self._wait, "Working…"))
        self._hold = QTimer(self, singleShot=True, interval=PROMPT_MS)
        self._hold.timeout.connect(self._let_go)
        self._painted = QTimer(self, singleShot=True, interval=1)
        self._painted.timeout.connect(RIGHT_OF_WAY.release)

    @property
    def arrived(self) -> bool:
        """Whether the picture that was asked for last has come."""
        return self.shown is not None and self.shown.request is self.request and self.shown.quality != "draft"

    @property
    def late(self) -> bool:
        """Whether there is no picture yet, or an edit has gone without one for a while."""
        overdue = 0 <= self._slow.remainingTime() < SLOW_MS - LATE_MS
        return self.shown is None or overdue or bool(self.stage.waiting)

    def ask(self, request: Request) -> None:
        self.request = request
        self._pause.stop()
        if not self._slow.isActive() and not self.stage.waiting:
            self._slow.start()
        self._asked.start()

    def _begin(self) -> None:
        """Only once the edit has been announced to all, or the two threads would trip over each other."""
        assert self.request
        self.worker.submit(partial(draw, self.request, self.request.first_pass), PATIENCE)

    def forget(self) -> None:
        self._asked.stop()
        self.worker.cancel()
        self.shown = None

    def hold(self) -> None:
        """If the next picture is likely to come at once, paint nothing until it has."""
        if self._prompt and not self.stage.holding:
            self.stage.holding = True
            self._hold.start()
            self._painted.stop()
            RIGHT_OF_WAY.claim(PROMPT_MS / 1000)

    def _let_go(self, prompt: bool = False) -> None:
        self._hold.stop()
        self.stage.holding, self._prompt = False, prompt
        self.repaint_wanted.emit()
        self._painted.start()

    def _refine(self) -> None:
        if self.request and self.shown and self.shown.request is self.request and not self.worker.busy:
            self.worker.submit(partial(draw, self.request, "live" if self.shown.quality == "draft" else "thorough"))

    def _receive(self, delivery: Delivery) -> None:
        self.shown, self.stage.waiting = delivery, ""
        self._slow.stop()
        if delivery.request is not self.request:
            self._slow.start()
        self._let_go(1000 * delivery.seconds < PROMPT_MS if delivery.quality != "thorough" else self._prompt)
        self.received.emit(delivery)

    def _fail(self, message: str) -> None:
        if self.request:
            blank = Drawing(Picture(self.request.viewports[0], message))
            self._receive(Delivery(self.request, [blank] * len(self.request.panels), "thorough"))

    def _rest(self) -> None:
        if self.shown and self.shown.quality == "draft":
            self._pause.start(DRAFT_MS if self.shown.request.dragging else 0)
        elif self.shown and self.shown.quality == "live":
            self._pause.start(PAUSE_MS + (TURN_MS if self.stage.turn else 0))

    def _progress(self, stage: str, fraction: float) -> None:
        if self.stage.waiting:
            self._wait(f"{stage}… {fraction:.0%}" if fraction else f"{stage}…")

    def _wait(self, text: str) -> None:
        self.stage.waiting = text
        self.repaint_wanted.emit()

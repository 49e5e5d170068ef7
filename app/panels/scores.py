"""The Scores section. It follows a drag a few times a second, on a worker of its own."""

import math
from collections.abc import Callable, Iterable
from functools import partial

from PySide6.QtCore import Signal

from ...core.display.charts import Grid, confusion_grids, panel_scores
from ...core.display.panels import panels_of, shown_recipes, shows_rival
from ...core.evaluation.engine import Scorecard, score
from ...core.evaluation.tally import Tally
from ...core.scene.scene import Scene
from ..document import Document
from ..fields import Switch, named, text_label
from ..follower import Follower
from ..theme import Theme
from .grids import Grids, Sideways
from .section import Section

EVERY_MS = 200
STALE_MS = 900
MOST_COLUMNS = 3  # with more labels, each gets a row


def _work(scene: Scene) -> tuple[Scene, Scorecard]:
    return scene, score(scene, shown_recipes(scene))


def _layout(scene: Scene) -> list[tuple[int, str | None]]:
    """While this stays the same, as when a parameter is played, a slightly late score still belongs to its panel."""
    return [(panel.label, panel.recipe.method.name if panel.recipe else None) for panel in panels_of(scene)]


class ScoresSection(Section):
    panel_scores = Signal(object)  # by panel, the text to put beside its title

    def __init__(self, document: Document, theme: Theme, picture_is_late: Callable[[], bool]) -> None:
        """Scoring waits for a slow picture, which it would otherwise make twice as slow."""
        super().__init__(document, theme, "Scores", "How well the method does on samples that it has not seen")
        self.result: tuple[Scene, Scorecard] | None = None
        self.grids, self.protocol = Grids(theme, "Scores"), text_label("", "faint")
        self.confusion = named(
            Switch("Confusion matrix"), "Confusion matrix", "Test samples, by true and predicted class"
        )
        self.confusion.edited.connect(lambda _: self._show())
        self.matrices = Grids(theme, "Confusion matrices")
        self.scrolled = Sideways(self.matrices)
        self.add(self.grids, self.protocol, self.confusion, self.scrolled)
        self.worker = Follower(
            self, document, lambda: partial(_work, document.scene), EVERY_MS, STALE_MS, 0.15, picture_is_late
        )
        self.worker.delivered.connect(self._receive)
        self.worker.failed.connect(self._show_message)
        self.worker.went_stale.connect(self._mark_stale)
        self._asked: object = None
        document.opened.connect(self._start_afresh)

    @property
    def settled(self) -> bool:
        return self.worker.settled

    def watched(self) -> object:
        scene = self.document.scene
        rivals = scene.tiles if scene.comparing else shows_rival(scene) and scene.rival
        return scene.data_key, scene.labels, scene.views, scene.recipe, scene.reject, rivals

    def follow(self) -> None:
        """Compare needs the scores even when this section is folded."""
        if self.watched() != self._asked:
            self._asked = self.watched()
            self.worker.ask()

    def reload(self) -> None:
        self._show()

    def _mark_stale(self) -> None:
        self.grids.set_stale()
        self.matrices.set_stale()
        self.protocol.setText("Scoring…")
        self.panel_scores.emit({})

    def _start_afresh(self) -> None:
        self.worker.cancel()
        self._asked = None
        self._show_message("")

    def _show_message(self, message: str) -> None:
        self.result = None
        self.protocol.show()
        for grids in (self.grids, self.scrolled):
            grids.show_grids([], self.theme)
        self.protocol.setText(message)
        self.panel_scores.emit({})

    def _receive(self, result: tuple[Scene, Scorecard]) -> None:
        self.result = result
        self._show()

    def _show(self) -> None:
        if self.result is None:
            return
        scene, card = self.result
        test = card.tests[0]
        if isinstance(test, str):
            self._show_message(test)
        else:
            self._show_test(scene, card, test)
        if _layout(scene) == _layout(self.document.scene):
            self.panel_scores.emit(panel_scores(scene, card))

    def _show_test(self, scene: Scene, card: Scorecard, test: Tally) -> None:
        word = {"draws": "Fresh test", "folds": "Cross-validated", "held-out": "Held-out test"}[card.protocol.kind]

        def percents(values: Iterable[float]) -> list[str]:
            return ["–" if math.isnan(value) else f"{value:.1%}" for value in values]

        # With several labels there is one more column, for the rows that have every label right.
        rows = {word: percents([*test.accuracy, test.joint_accuracy])}
        if scene.reject:
            rows["Answered"] = [*percents(test.coverage), ""]
            rows["Right when answered"] = [*percents(test.kept_accuracy), ""]
        if card.bayes:
            rows["Bayes optimum"] = [*percents(card.bayes.accuracy), ""]
        if card.training and self.editing:
            rows["Training"] = percents([*card.training.accuracy, card.training.joint_accuracy])
        if not scene.designed:
            rows["Balanced"] = [*percents(test.balanced_accuracy), ""]
        if self.editing:
            rows["Log loss"] = [*(f"{value:.3f}" for value in test.log_loss), ""]
        names = [label.name for label in scene.labels]
        if len(names) == 1:
            grid = Grid("", [], list(rows), [row[:1] for row in rows.values()], strong=0)
        elif len(names) <= MOST_COLUMNS:
            grid = Grid("", [*names, "both" if len(names) == 2 else "all"], list(rows), list(rows.values()), strong=0)
        else:
            kept = list(rows)[: 3 if scene.reject else 2]
            grid = Grid("", kept, [*names, "all"], list(zip(*(rows[name] for name in kept))))
        self.grids.show_grids([grid], self.theme)
        protocol = card.protocol.describe()
        if scene.designed:
            noise = 196 * max(share * (1 - share) / test.n for share in test.accuracy) ** 0.5
            protocol += f", so within ±{noise:.1f} points"
        self.protocol.setText(f"{protocol}.")
        self.protocol.setVisible(self.editing)
        self.confusion.setVisible(self.editing)
        matrices = confusion_grids(scene, test, self.theme.look) if self.confusion.isChecked() else []
        self.scrolled.show_grids(matrices, self.theme)

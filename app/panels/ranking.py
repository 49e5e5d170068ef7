"""The experiment that ranks every method."""

from collections.abc import Callable, Iterator
from typing import Any

from PySide6.QtWidgets import QPlainTextEdit, QPushButton

from ...core.display.panels import with_recipe
from ...core.evaluation import report
from ...core.evaluation.metric import RANKED_BY
from ...core.evaluation.protocol import plan
from ...core.evaluation.ranking import contenders, rank_in_stages
from ...core.fitting.lineup import Lineup, classifier_for
from ...core.models.classifiers.catalogue import CLASSIFIERS
from ...core.models.specification import Choice
from ...core.scene.recipes import specification_of, without_operating_point
from ...core.scene.scene import Scene
from ...core.scene.slide import RankedRow, RankingResult
from ...core.scene.structure import as_ranked
from ..document import Document
from ..fields import TickList, named, row, text_label
from ..forms import Form
from .ranking_table import RankingTable
from .studies import StudyPage, inputs_of


class RankingPage(StudyPage):
    def __init__(self, document: Document) -> None:
        super().__init__(document, "Run tests every method that applies, on the same fresh draws or folds.")
        self._ranked: object = None  # the inputs that the methods ran with
        self._own: str | None = ""  # the classifier that every view uses, if there is one
        self.mixed = text_label("With none ticked, each view keeps its own.", "faint")
        self.classifiers = named(TickList(), "Classifiers to try", "Each is tried with every method")
        self.ranked_by = Form([RANKED_BY])
        self.table = named(RankingTable(), "Ranking", "The methods, best first")
        self.table.activated.connect(self._use)
        self.verdict = text_label("", "strong")
        self.findings = named(QPlainTextEdit(), "Findings", "The findings, in words")
        self.findings.setReadOnly(True)
        self.findings.setTabChangesFocus(True)
        self.use = named(QPushButton("Use this method"), "Use this method", "Make the picked row the scene's method")
        self.use.clicked.connect(self._use)
        self.results.addWidget(self.verdict)
        self.results.addWidget(self.table, 3)
        self.results.addWidget(self.findings, 1)
        hint = text_label("Then take it away: File ▸ Copy as Python, or File ▸ Export ▸ Model.", "faint")
        self.taking = row(self.use, hint)
        self.results.addWidget(self.taking)
        self.use.setFixedWidth(self.use.sizeHint().width() + 16)
        self.add_settings(text_label("Classifiers"), self.classifiers, self.mixed, self.ranked_by)
        self.show_result(None)

    def follow(self) -> None:
        super().follow()
        scene = self.document.scene
        own: str | None = scene.recipe.classifier.name
        if any(view.classifier for view in specification_of(scene, scene.recipe).views):
            own = None
        self.mixed.setVisible(own is None)
        if own != self._own:
            ticked = {*self.classifiers.ticked(), own} - {self._own}
            titles = {kind.name: f"{kind.name}: {kind.title}" for kind in CLASSIFIERS.values()}
            self.classifiers.show_values(titles, ticked, 10)
            self._own = own

    def _ticked(self, scene: Scene) -> list[Choice]:
        return [classifier_for(scene, name) for name in self.classifiers.ticked()]

    def lineup(self, scene: Scene) -> Lineup:
        return contenders(scene, self._ticked(scene))

    def work(self, scene: Scene, protocol: dict[str, int]) -> Callable[[], Any]:
        classifiers, metric = self._ticked(scene), self.ranked_by.values["metric"]

        def results() -> Iterator[RankingResult]:
            for ranking in rank_in_stages(*contenders(scene, classifiers), plan(scene, **protocol), metric):
                yield report.as_result(ranking)

        return results

    def covers(self, scene: Scene) -> bool:
        own = scene.recipe, without_operating_point(scene.recipe)
        as_a_row = (
            self.result and inputs_of(scene) == self._ranked and any(row.recipe in own for row in self.result.rows)
        )
        return bool(as_a_row) or super().covers(scene)

    def set_editing(self, editing: bool) -> None:
        super().set_editing(editing)
        for widget in (self.taking, self.findings):
            widget.setVisible(editing)

    def show_result(self, result: RankingResult | None) -> None:
        picked = self._picked()
        self.result = result
        self.use.setEnabled(result is not None)
        self.verdict.setText(result.findings[0] if result else "")
        self.findings.setPlainText("\n".join(result.findings[1:]) if result else "")
        self.table.show_ranking(result)
        if result is None:
            return
        assert self.tested
        self._ranked = inputs_of(as_ranked(self.tested, result))
        self.status.setText(" ".join(result.protocol))
        for number, entry in enumerate(result.rows):
            # A row that the user picked stays picked when the slower methods come in.
            if entry.recipe == picked.recipe if picked and not picked.best else entry.best:
                self.table.selectRow(number)

    def _picked(self) -> RankedRow | None:
        return self.result.rows[self.table.currentRow()] if self.result and self.table.currentRow() >= 0 else None

    def _use(self) -> None:
        result, picked = self.result, self._picked()
        if picked:
            self.document.edit("Change the method", lambda scene: with_recipe(as_ranked(scene, result), picked.recipe))

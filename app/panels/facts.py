"""The Fact section: which hypotheses hold, live."""

from ...core.fitting.facts import STATEMENTS, Hypothesis, hypotheses
from ..document import Document
from ..fields import text_label
from ..theme import Theme
from .section import Section


class FactSection(Section):
    def __init__(self, document: Document, theme: Theme) -> None:
        super().__init__(document, theme, "Hypotheses", "What this Fact from Cicconet's paper assumes")
        self.statement = text_label("", "strong")
        self.lines = [text_label() for _ in range(4)]
        self.body.setSpacing(3)
        self.add(self.statement, *self.lines)

    def applies(self) -> bool:
        scene = self.document.scene
        return bool(scene.fact) and scene.designed and len(scene.labels) == 1

    def watched(self) -> tuple[int, list[Hypothesis]]:
        return self.document.scene.fact, hypotheses(self.document.scene)

    def refresh(self) -> None:
        fact, found = self.watched()
        self.statement.setText(f"{STATEMENTS[fact]}, if:")
        for line, hypothesis in zip(self.lines, found):
            line.setText(("✓  " if hypothesis.holds else "✗  ") + hypothesis.text)
            line.setStyleSheet("" if hypothesis.holds else f"color: {self.theme.look.alarm}")

"""Light and dark, at a desk and on a projector."""

from dataclasses import dataclass

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QGuiApplication, QPalette

from ..core.display.look import DARK, LIGHT, Look


@dataclass(frozen=True)
class Theme:
    dark: bool
    projector: bool = False

    @classmethod
    def named(cls, name: str, projector: bool = False) -> Theme:
        """ "light", "dark", or anything else to follow the system."""
        system = QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
        return cls({"light": False, "dark": True}.get(name, system), projector)

    @property
    def look(self) -> Look:
        look = DARK if self.dark else LIGHT
        return look.for_projector() if self.projector else look

    @property
    def scale(self) -> float:
        return 1.55 if self.projector else 1.0

    @property
    def text(self) -> int:
        """The height of ordinary text, in pixels."""
        return round(12 * self.scale)

    @property
    def small_text(self) -> int:
        """For tables and diagrams, which must stay whole beside the plots on a projector."""
        return 16 if self.projector else 12

    @property
    def tick_text(self) -> int:
        return round(0.88 * self.small_text)

    @property
    def line(self) -> int:
        """The height of a line of small text around a plot."""
        return round(1.25 * self.small_text)

    def _pick(self, light: str, dark: str) -> str:
        return dark if self.dark else light

    @property
    def panel(self) -> str:
        return self._pick("#f5f6f8", "#20242c")

    @property
    def edge(self) -> str:
        return self._pick("#d9dde3", "#39404c")

    @property
    def accent(self) -> str:
        return self._pick("#1a66b8", "#7db7f5")

    @property
    def wash(self) -> str:
        return self._pick("#e0ecfa", "#2b3d55")

    def palette(self) -> QPalette:
        look, role = self.look, QPalette.ColorRole
        palette = QPalette(QColor(self._pick("#fbfbfc", "#2d333d")), QColor(self.panel))
        colours = {
            look.ink: (role.WindowText, role.Text, role.ButtonText, role.ToolTipText, role.HighlightedText),
            look.paper: (role.Base, role.ToolTipBase),
            look.faint: (role.PlaceholderText,),
            self.panel: (role.AlternateBase,),
            self.accent: (role.Link, role.Accent),
            self._pick("#b9d5f5", "#35577f"): (role.Highlight,),
        }
        for colour, roles in colours.items():
            for member in roles:
                palette.setColor(member, QColor(colour))
        for member in (role.WindowText, role.Text, role.ButtonText):
            palette.setColor(QPalette.ColorGroup.Disabled, member, QColor(self._pick("#a3aab4", "#666f7c")))
        return palette

    def style_sheet(self) -> str:
        look, size = self.look, self.text
        return f"""
        QWidget {{ font-size: {size}px; }}
        QToolBar {{ border: 0; border-bottom: 1px solid {self.edge}; padding: 3px 6px; spacing: 2px;
                    background: {self.panel}; }}
        QToolBar::separator {{ background: {self.edge}; width: 1px; margin: 5px 7px; }}
        QToolButton {{ border: 1px solid transparent; border-radius: 5px; padding: 4px 8px; }}
        QToolButton:hover {{ border-color: {self.edge}; background: {look.paper}; }}
        QToolButton:focus {{ border-color: {self.accent}; }}
        QToolButton:checked {{ background: {self.wash}; color: {self.accent}; }}
        QToolButton::menu-indicator {{ image: none; }}
        QFileDialog QToolButton {{ padding: 1px; }}
        QToolButton#link {{ color: {self.accent}; padding: 2px 4px; }}
        QToolButton#link:disabled {{ color: {look.faint}; }}
        QToolButton#heading {{ color: {look.faint}; background: none; font-size: {size - 1}px; font-weight: 600;
                               padding: 3px 0; }}
        QCheckBox::indicator:unchecked, QListView::indicator:unchecked {{
            border: 1px solid {look.faint}; border-radius: 2px; background: {look.paper}; }}
        QMenu {{ border: 1px solid {look.faint}; }}
        QMenu::item:selected {{ background: {self.wash}; color: {look.ink}; }}
        QSplitter::handle {{ background: {self.edge}; }}
        QStatusBar {{ border-top: 1px solid {self.edge}; color: {look.faint}; }}
        QStatusBar::item {{ border: 0; }}
        QLabel#faint {{ color: {look.faint}; }}
        QLabel#alarm {{ color: {look.alarm}; }}
        QLabel#strong {{ font-weight: 600; }}
        QLabel#formula {{ color: {self.accent}; font-size: {size + 2}px; }}
        QLabel#title {{ font-size: {size + 5}px; font-weight: 600; }}
        QFrame#caption, QFrame#slide {{ background: {look.paper}; }}
        QFrame#caption QLabel {{ font-size: {size - 3 if self.projector else size + 1}px; }}
        QFrame#player {{ background: {self.panel}; border-top: 1px solid {self.edge}; }}
        QFrame#banner {{ background: {self._pick("#fff4d6", "#4a3d17")}; }}
        QTableView {{ border: 1px solid {self.edge}; gridline-color: {self.edge}; }}
        QHeaderView::section, QTableCornerButton::section {{ background: {self.panel}; border: 0; padding: 3px 5px; }}
        QHeaderView::section:checked {{ background: {self.wash}; }}
        QTableView#palette {{ border: 0; background: {self.panel}; }}
        """

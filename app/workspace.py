"""The middle of the window: the plots or the experiments, between the two side panels."""

from typing import TYPE_CHECKING

from msgspec.structs import replace
from PySide6.QtCore import QByteArray, QSettings, Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QHBoxLayout, QSplitter, QStackedWidget, QVBoxLayout, QWidget

from ..core.display.curve_charts import curve_recipes
from ..core.display.probe import Probe
from ..core.display.tracks import Track, tracks_of
from ..core.fitting.effort import effort_warning
from ..core.scene.slide import Slide
from .canvas.canvas import Canvas
from .dialogs.prompts import may_start
from .dialogs.small import CaptionDialog
from .document import Document
from .panels.bars import Banner, Caption
from .panels.classes import ClassesSection
from .panels.compare import CompareSection
from .panels.curves import CurvesSection
from .panels.facts import FactSection
from .panels.inspector import Inspector
from .panels.method import MethodSection
from .panels.plane import PlaneSection
from .panels.player import Player
from .panels.probe import ProbeSection
from .panels.scores import ScoresSection
from .panels.section import Section, SidePanel
from .panels.slide_heading import SlideHeading
from .panels.views import ViewsSection
from .theme import Theme

if TYPE_CHECKING:
    from .panels.curve_view import CurveView
    from .panels.experiment import Experiment

LEFT, RIGHT = 244, 296


def _stacked(*widgets: QWidget, stretched: QWidget) -> QWidget:
    holder = QWidget()
    layout = QVBoxLayout(holder)
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(0)
    for widget in widgets:
        layout.addWidget(widget, widget is stretched)
    return holder


class Workspace(QSplitter):
    arranged = Signal()  # the mode, the panels shown or the pin
    ranking_export_wanted = Signal(object)
    sweep_export_wanted = Signal(object, bool)  # the curves, and whether as a figure

    def __init__(self, document: Document, theme: Theme) -> None:
        super().__init__(handleWidth=1, childrenCollapsible=False)
        self.document, self.theme = document, theme
        self.experiment: Experiment | None = None
        self.curve_view: CurveView | None = None
        self.tools_shown = True
        self._at_desk = QByteArray()
        self.canvas = Canvas(document, theme)
        self.classes, self.inspector = ClassesSection(document, theme), Inspector(document, theme)
        self.plane, self.views = PlaneSection(document, theme), ViewsSection(document, theme)
        self.method, self.compare = MethodSection(document, theme), CompareSection(document, theme)
        self.facts, self.scores = FactSection(document, theme), ScoresSection(document, theme, self._picture_is_late)
        self.probe, self.curves = ProbeSection(document, theme), CurvesSection(document, theme)
        self.banner, self.caption = Banner(), Caption(document, self.ask_caption)
        self.heading, self.player = (
            SlideHeading(document, theme),
            Player(document, lambda: self.canvas.pictures.arrived),
        )
        self.presenting = self._opened_pinned = False
        self._assemble()
        self._connect()

    def _assemble(self) -> None:
        self.left = SidePanel("Scene", [self.compare, self.classes, self.plane, self.inspector, self.views], LEFT)
        self.right = SidePanel("Results", [self.facts, self.curves, self.method, self.scores, self.probe], RIGHT)
        side_by_side = QWidget()
        self.beside = QHBoxLayout(side_by_side)
        self.beside.setContentsMargins(0, 0, 0, 0)
        self.beside.addWidget(self.canvas, 4)
        plots = _stacked(side_by_side, self.player, stretched=side_by_side)
        plots.setAutoFillBackground(True)
        plots.setBackgroundRole(self.palette().ColorRole.Base)
        self.pages = QStackedWidget()
        self.pages.addWidget(plots)
        self.pages.setMinimumSize(self.canvas.minimumSize())  # no page may push the window off the screen
        middle = _stacked(self.banner, self.heading, self.caption, self.pages, stretched=self.pages)
        for stretch, widget in ((0, self.left), (1, middle), (0, self.right)):
            self.addWidget(widget)
            self.setStretchFactor(self.count() - 1, stretch)
        self.caption.follow()

    def _connect(self) -> None:
        self.document.looking = self.slide
        self.document.opened.connect(self._open)
        self.document.play_wanted.connect(self._play)
        self.canvas.drawn.connect(self.player.advance)
        self.canvas.picked.connect(self.compare.pick)
        self.player.switched.connect(self.arranged)
        self.canvas.drawn.connect(lambda: self.method.show_model(self.canvas.model))
        self.document.changed.connect(self._hide_old_exponents)
        self.canvas.pointed.connect(self._point_at)
        self.probe.pinned_shown.connect(self._reveal_pin)
        self.classes.chips.carried.connect(self.canvas.carry_chip)
        self.classes.chips.placed.connect(self.canvas.place_blob)
        self.scores.panel_scores.connect(self.canvas.show_scores)
        self.scores.panel_scores.connect(self._reveal_saved_pin)

    def _picture_is_late(self) -> bool:
        return self.mode != "experiment" and self.canvas.pictures.late

    def _reveal_pin(self) -> None:
        self.right.reveal(self.probe, self.probe.gist)

    def _reveal_saved_pin(self) -> None:
        """A scene's first scores may come after its pin, and push it down."""
        if self._opened_pinned and self.scores.result:
            self._opened_pinned = False
            QTimer.singleShot(20, self, self._reveal_pin)

    def _play(self, track: Track) -> None:
        self.pages.setCurrentIndex(0)
        self._arrange()
        self.player.load(track)
        self.player.play_or_pause()

    def _point_at(self, probe: Probe | None, pinned: bool) -> None:
        self.probe.point_at(probe, pinned)
        if pinned:
            self.arranged.emit()

    @property
    def mode(self) -> str:
        if self.pages.currentIndex():
            return "experiment"
        if self.curves.in_view:
            return "curves"
        return "compare" if self.document.scene.comparing else "single"

    def _may_show_curves(self) -> bool:
        scene = self.document.scene
        return may_start(self, effort_warning(scene, curve_recipes(scene), n_splits=5))

    def set_mode(self, mode: str) -> None:
        if mode == "curves" and not self._may_show_curves():
            return
        self._show_curves(mode == "curves")
        if mode != "experiment":
            self.document.edit(f"Show {mode.capitalize()}", lambda scene: replace(scene, comparing=mode == "compare"))
        else:
            self._experiment()
            self.player.pause()
        self.pages.setCurrentIndex(1 if mode == "experiment" else 0)
        self._arrange()

    def _hide_old_exponents(self) -> None:
        """They come with a picture, and none is drawn behind an experiment."""
        shown, scene = self.canvas.pictures.shown, self.document.scene
        if self.mode == "experiment" and shown:
            drawn = shown.request.scene
            same_rows = (drawn.data_key, drawn.priors) == (scene.data_key, scene.priors)
            same_fit = same_rows and (drawn.recipe, drawn.views) == (scene.recipe, scene.views)
            self.method.show_model(self.canvas.model if same_fit else None)

    def _experiment(self) -> Experiment:
        if self.experiment is None:
            from .panels.experiment import Experiment

            self.experiment = Experiment(self.document, self.theme)
            self.experiment.ranking_export_wanted.connect(self.ranking_export_wanted)
            self.experiment.sweep_export_wanted.connect(self.sweep_export_wanted)
            self.pages.addWidget(self.experiment)
        return self.experiment

    def slide(self) -> Slide:
        """How the scene is being looked at."""
        slide = replace(self.canvas.slide(), plays=self.player.track.name if self.player.track else "")
        if self.experiment:
            slide = self.experiment.with_results(slide, in_view=self.mode == "experiment")
        return replace(slide, page="curves") if self.mode == "curves" else slide

    def _open(self) -> None:
        state = self.document.state
        slide = state.slide or state.scene.slide
        studied = slide.page in ("ranking", "sweep")
        if self.experiment or studied or slide.ranking or slide.sweep:
            self._experiment().show_slide(slide)
        self._show_curves(slide.page == "curves" and self._may_show_curves())
        self.pages.setCurrentIndex(1 if studied else 0)
        self.right.verticalScrollBar().setValue(0)
        self.canvas.look_as(slide)
        self._opened_pinned = slide.pin is not None
        self.player.load(tracks_of(state.scene).get(slide.plays) if slide.plays else None)
        self._arrange()

    def _show_curves(self, shown: bool) -> None:
        if shown and self.curve_view is None:
            from .panels.curve_view import CurveView

            self.curve_view = CurveView(self.document, self.theme)
            self.beside.addWidget(self.curve_view, 5)
        if self.curve_view:
            self.curve_view.setVisible(shown)
        self.curves.in_view = shown
        self.curves.follow()

    def _arrange(self) -> None:
        """In a talk the controls give way to the picture and the working, until they are asked for."""
        editing = self.tools_shown or not self.presenting
        self.left.setVisible(self.tools_shown and self.mode in ("single", "compare"))
        self.right.setVisible(editing or self.mode != "experiment")
        self.heading.key.setVisible(self.mode != "experiment")
        self.caption.buttons.setVisible(editing)
        self.caption.has_room = self.presenting or self.mode != "experiment"
        self.caption.follow()
        self.player.editing.setVisible(editing)
        for section in self.right.sections:
            section.set_editing(editing)
        if self.experiment:
            self.experiment.set_editing(editing)
        self.arranged.emit()

    def toggle_tools(self) -> None:
        self.tools_shown = not self.tools_shown
        self._arrange()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Space is no shortcut, so that a button or a tick that has the focus gets it first."""
        if event.key() == Qt.Key.Key_Space:
            self.player.play_or_pause()
        else:
            super().keyPressEvent(event)

    def set_presenting(self, presenting: bool) -> None:
        if presenting:
            self._at_desk = self.saveState()
        else:  # once the panels have shrunk with their text, or they would stay wide
            QTimer.singleShot(100, self, lambda: self.restoreState(self._at_desk))
        self.presenting, self.tools_shown = presenting, not presenting
        self.right.least = round(1.3 * RIGHT) if presenting else RIGHT
        self.right.setMinimumWidth(self.right.least)
        self._arrange()
        self.canvas.setFocus()

    def set_theme(self, theme: Theme) -> None:
        self.theme = theme
        self.canvas.set_theme(theme)
        self.heading.key.set_theme(theme)
        for section in self.findChildren(Section):
            section.set_theme(theme)
        if self.curve_view:
            self.curve_view.set_theme(theme)
        if self.experiment:
            self.experiment.set_theme(theme)

    def ask_caption(self) -> None:
        self.caption.set_dismissed(False)
        CaptionDialog(self, self.document).open()

    def restore_layout(self, settings: QSettings, width: int) -> None:
        self.setSizes([LEFT, width - LEFT - RIGHT, RIGHT])
        if isinstance(stored := settings.value("splitter"), QByteArray):
            self.restoreState(stored)
        for section in self.findChildren(Section):
            section.heading.setChecked(bool(settings.value(f"open/{section.title}", section.heading.isChecked(), bool)))

    def save_layout(self, settings: QSettings) -> None:
        self.left.show()
        settings.setValue("splitter", self.saveState())
        for section in self.findChildren(Section):
            settings.setValue(f"open/{section.title}", section.heading.isChecked())

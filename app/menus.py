"""Builds the menus and the toolbar from the action table, and keeps them up to date."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from msgspec.structs import replace
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu, QMenuBar, QSizePolicy, QToolBar, QToolButton, QWidget

from ..core.display.tracks import tracks_of
from ..core.scene.recipe import Recipe
from ..core.scene.recipes import titles_of, variants
from .actions import CONTEXT_MENU, TOOLBAR, Action
from .document import Document
from .fields import named, plain_tip, plain_title
from .files import recent_files, tried_examples


class Menus:
    def __init__(
        self, bar: QMenuBar, table: list[Action], document: Document, open_file: Callable[[str], None]
    ) -> None:
        self.bar, self.table, self.document, self.open_file = bar, table, document, open_file
        self.actions: dict[str, QAction] = {}
        self.menus: dict[str, QMenu] = {}
        for entry in self.table:
            self._add(entry)
        self.recent = QMenu("Open recent", bar)
        self.recent.aboutToShow.connect(self._fill_recent)
        self.menus["File"].insertMenu(self.actions["paste"], self.recent)
        self.rivals = self.menus["View/Layers"].addMenu("Disagreement with")
        self.rivals.aboutToShow.connect(self._fill_rivals)
        self.menus["Scene/Play"].aboutToShow.connect(self._fill_tracks)
        self._tracks: list[QAction] = []
        self.context = QMenu(bar)
        self.context.addActions([self.actions[name] for name in CONTEXT_MENU])
        self.toolbar = self._toolbar()

    def _add(self, entry: Action) -> None:
        top, _, sub = entry.menu.partition("/")
        if top not in self.menus:
            self.menus[top] = self.bar.addMenu(f"&{top}")
            self.menus[top].aboutToShow.connect(self.follow)
        if entry.apart:
            self.menus[top].addSeparator()
        if entry.menu not in self.menus:
            self.menus[entry.menu] = self.menus[top].addMenu(sub)
        action = self.actions[entry.name] = QAction(plain_title(entry.title), self.bar)
        action.setShortcuts([QKeySequence(keys) for keys in entry.keys.split()])
        action.setCheckable(entry.checked is not None)
        action.setStatusTip(entry.tip)
        tip = entry.tip or entry.title
        action.setToolTip(plain_tip(f"{tip} ({entry.shown_keys})" if entry.keys else tip))
        action.triggered.connect(lambda: self._run(entry))
        self.menus[entry.menu].addAction(action)

    def _run(self, entry: Action) -> None:
        entry.run()
        self.follow()

    def _toolbar(self) -> QToolBar:
        bar = QToolBar("Tools")
        bar.setMovable(False)
        bar.setContextMenuPolicy(Qt.ContextMenuPolicy.PreventContextMenu)
        for cluster in TOOLBAR:
            for number, group in enumerate(cluster):
                if number:
                    bar.addSeparator()
                for action in (self.actions[name] for name in group):
                    action.setIconText(action.text())
                    bar.addAction(action)
            gap = QWidget()
            gap.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
            bar.addWidget(gap)
        self.actions["examples"].setIconText("Examples")
        bar.addAction(self.actions["examples"])
        for path, tip in (
            ("View/Layers", "What the plots show"),
            ("File/Export", "A figure, a table or the model"),
        ):
            button = named(QToolButton(), path.rpartition("/")[2], tip)
            button.setText(f"{button.accessibleName()} ▾")
            button.setMenu(self.menus[path])
            button.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
            bar.addWidget(button)
        return bar

    def follow(self) -> None:
        for entry in self.table:
            if entry.enabled:
                self.actions[entry.name].setEnabled(bool(entry.enabled()))
            if entry.checked:
                self.actions[entry.name].setChecked(bool(entry.checked()))
        state = self.document.state
        for verb, steps in (("Undo", state.past), ("Redo", state.future)):
            title = steps[-1].title if steps else ""
            self.actions[verb.lower()].setText(plain_title(f"{verb} {title[:1].lower()}{title[1:]}".strip()))

    def show_context(self, where: QPoint) -> None:
        self.follow()
        self.context.popup(where)

    def _fill_recent(self) -> None:
        self.recent.clear()
        for paths in (recent_files(), list(map(str, tried_examples()))):
            for number, path in enumerate(paths):
                if not number and not self.recent.isEmpty():
                    self.recent.addSeparator()
                action = self.recent.addAction(plain_title(Path(path).name), partial(self.open_file, path))
                action.setStatusTip(path)
        if self.recent.isEmpty():
            self.recent.addAction("Nothing yet").setEnabled(False)

    def _fill_tracks(self) -> None:
        menu = self.menus["Scene/Play"]
        for action in self._tracks:
            menu.removeAction(action)
            action.deleteLater()
        self._tracks = [menu.addSeparator()]
        for track in tracks_of(self.document.scene).values():
            self._tracks.append(
                menu.addAction(plain_title(track.title), partial(self.document.play_wanted.emit, track))
            )

    def _fill_rivals(self) -> None:
        scene = self.document.scene
        known = [
            scene.rival,
            scene.recipe,
            *(tile.recipe for tile in scene.tiles),
            *variants(scene, scene.recipe),
        ]
        recipes = list(dict.fromkeys(filter(None, known)))
        self.rivals.clear()
        for recipe, title in zip([None, *recipes], ["Nothing", *titles_of(scene, recipes)]):
            action = self.rivals.addAction(plain_title(title), partial(self._set_rival, recipe))
            action.setCheckable(True)
            action.setChecked(recipe == scene.rival)

    def _set_rival(self, recipe: Recipe | None) -> None:
        self.document.edit("Change the rival", lambda scene: replace(scene, rival=recipe))

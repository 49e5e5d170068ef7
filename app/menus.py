"""Builds the menus and the toolbar from the action table, and keeps them up to date."""

from __future__ import annotations

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu, QSizePolicy, QToolBar, QToolButton, QWidget

from ..core.methods.recipes import titles_of, variants
from ..core.scene.scene import Recipe
from .actions import CONTEXT_MENU, MOUSE, TOOLBAR, Action, action_table
from .fields import named, plain_tip, plain_title
from .files import recent_files

if TYPE_CHECKING:
    from .window import Window

MNEMONICS = {"Examples": "E&xamples"}


class Menus:
    def __init__(self, window: Window) -> None:
        self.window, self.table = window, action_table()
        self.actions: dict[str, QAction] = {}
        self.menus: dict[str, QMenu] = {}
        for entry in self.table:
            self._add(entry)
        self.recent = QMenu("Open recent", window)
        self.recent.aboutToShow.connect(self._fill_recent)
        self.menus["File"].insertMenu(self.actions["paste"], self.recent)
        self.rivals = self.menus["View/Layers"].addMenu("Disagreement with")
        self.rivals.aboutToShow.connect(self._fill_rivals)
        self.context = QMenu(window)
        self.context.addActions([self.actions[name] for name in CONTEXT_MENU])
        self.toolbar = self._toolbar()

    def _add(self, entry: Action) -> None:
        top, _, sub = entry.menu.partition("/")
        if top not in self.menus:
            self.menus[top] = self.window.menuBar().addMenu(MNEMONICS.get(top, f"&{top}"))
            self.menus[top].aboutToShow.connect(self.follow)
        if entry.apart:
            self.menus[top].addSeparator()
        if entry.menu not in self.menus:
            self.menus[entry.menu] = self.menus[top].addMenu(sub)
        action = self.actions[entry.name] = QAction(plain_title(entry.title), self.window)
        action.setShortcuts([QKeySequence(keys) for keys in entry.keys.split()])
        action.setCheckable(entry.checked is not None)
        action.setStatusTip(entry.tip)
        action.setToolTip(plain_tip((entry.tip or entry.title) + f" ({_keys(entry)})" * bool(entry.keys)))
        action.triggered.connect(lambda: self._run(entry))
        self.menus[entry.menu].addAction(action)
        self.window.addAction(action)  # so that the keys work while the menu bar is hidden

    def _run(self, entry: Action) -> None:
        entry.run(self.window)
        self.follow()

    def _toolbar(self) -> QToolBar:
        bar = QToolBar("Tools")
        bar.setMovable(False)
        bar.setContextMenuPolicy(Qt.ContextMenuPolicy.PreventContextMenu)
        for name in TOOLBAR:
            if name is None:
                bar.addSeparator()
            elif name:
                self.actions[name].setIconText(self.actions[name].text())
                bar.addAction(self.actions[name])
            else:
                gap = QWidget()
                gap.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
                bar.addWidget(gap)
        for path, tip in (
            ("Examples", "Scenes that teach"),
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
                self.actions[entry.name].setEnabled(bool(entry.enabled(self.window)))
            if entry.checked:
                self.actions[entry.name].setChecked(bool(entry.checked(self.window)))
        state = self.window.document.state
        for verb, steps in (("Undo", state.past), ("Redo", state.future)):
            title = steps[-1].title if steps else ""
            self.actions[verb.lower()].setText(plain_title(f"{verb} {title[:1].lower()}{title[1:]}".strip()))

    def show_context(self, where: QPoint) -> None:
        self.follow()
        self.context.popup(where)

    def _fill_recent(self) -> None:
        self.recent.clear()
        for path in recent_files():
            self.recent.addAction(plain_title(Path(path).name), partial(self.window.files.open, path)).setStatusTip(
                path
            )
        if self.recent.isEmpty():
            self.recent.addAction("Nothing yet").setEnabled(False)

    def _fill_rivals(self) -> None:
        scene = self.window.document.scene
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
        self.window.document.edit("Change the rival", lambda scene: replace(scene, rival=recipe))

    def help(self) -> list[tuple[str, list[tuple[str, str]]]]:
        groups: dict[str, list[tuple[str, str]]] = {"On the plot": list(MOUSE)}
        for entry in self.table:
            top, _, sub = entry.menu.partition("/")
            groups.setdefault(top, []).append((f"{sub}: " * bool(sub) + entry.title, _keys(entry)))
        return list(groups.items())


def _keys(entry: Action) -> str:
    return " or ".join(
        QKeySequence(keys).toString(QKeySequence.SequenceFormat.NativeText) for keys in entry.keys.split()
    )

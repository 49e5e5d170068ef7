"""Every command, declared once. The menus, the toolbar, the shortcuts and Help are made from this table."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from msgspec.structs import replace

from ..core import sources
from ..core.params import Param
from ..core.scene import contents, structure
from ..core.scene.contents import Selection
from ..core.scene.plane import with_through
from ..core.scene.scene import Scene
from ..core.scene.settings import LAYERS

if TYPE_CHECKING:
    from .window import Window

Test = Callable[["Window"], object]


@dataclass(frozen=True)
class Action:
    name: str
    menu: str  # "File/Export" is a submenu
    title: str
    keys: str  # alternatives between spaces
    run: Callable[[Window], object]
    tip: str = ""
    enabled: Test | None = None
    checked: Test | None = None
    apart: bool = False  # a separator goes above it


def _edit(title: str, change: Callable[[Scene], Scene]) -> Callable[[Window], object]:
    return lambda window: window.document.edit(title, change)


def _selected(window: Window) -> object:
    return len(window.document.selection)


def _has_blobs(window: Window) -> object:
    return window.document.scene.blobs


def _presenting(window: Window) -> object:
    return window.presenter.active


def _select_next(step: int, window: Window) -> None:
    ids, chosen = [blob.id for blob in window.document.scene.blobs], window.document.selection.blobs
    position = ids.index(min(chosen)) + step if chosen else min(step, 0)
    window.document.select(Selection(frozenset([ids[position % len(ids)]])))
    window.canvas.setFocus()


def _select_class(window: Window) -> None:
    window.classes.choose_class(window.classes.label, window.classes.current.id)
    window.canvas.setFocus()


def _pin_middle(window: Window) -> None:
    mapping = window.canvas.plots[0].mapping
    window.document.select(Selection())
    window.canvas.pin(mapping.frame.lift(mapping.middle))
    window.canvas.setFocus()


def _slice_at_pin(window: Window) -> None:
    stage = window.canvas.stage
    if stage.pin is not None:
        point = np.where(np.isnan(stage.pin), stage.frames[0].through, stage.pin)
        window.document.edit("Move the slice", partial(with_through, point=point))


def _tool(name: str, title: str, key: str, tip: str, apart: bool = False) -> Action:
    return Action(
        name,
        "Edit",
        title,
        key,
        lambda w: w.set_tool(name),
        tip,
        None,
        lambda w: w.canvas.stage.tool == name,
        apart,
    )


def _mode(name: str, key: str, tip: str) -> Action:
    enabled = None if name != "experiment" else lambda w: not w.presenter.active
    return Action(
        name, "View", name.capitalize(), key, lambda w: w.set_mode(name), tip, enabled, lambda w: w.mode == name
    )


def _layer(param: Param) -> Action:
    def flip(scene: Scene) -> Scene:
        return replace(scene, layers=scene.layers | {param.name: not scene.layers[param.name]})

    def shown(window: Window) -> object:
        return window.document.scene.layers[param.name]

    run = _edit(f"Switch {param.title.lower()}", flip)
    return Action(f"layer-{param.name}", "View/Layers", param.title, "", run, param.help, checked=shown)


def _theme(name: str, title: str) -> Action:
    return Action(name, "View/Theme", title, "", lambda w: w.set_theme(name), checked=lambda w: w.theme_name == name)


def _example(name: str) -> Action:
    title = sources.example_title(name)
    return Action(
        f"example-{name}",
        "Examples",
        title,
        "",
        lambda w: w.files.open(sources.examples()[name]),
        apart=name in ("matrix", "penguins"),
    )


def _clear(scene: Scene) -> Scene:
    return contents.delete(scene, contents.everything(scene))


def action_table() -> list[Action]:
    # fmt: off
    return [
        Action("new", "File", "New", "Ctrl+N", lambda w: w.files.new(), "An empty scene"),
        Action("layout", "File", "Start from a layout…", "Ctrl+L", lambda w: w.ask_layout(), "Grid, ring, moons…"),
        Action("open", "File", "Open…", "Ctrl+O", lambda w: w.files.ask_open(), "A scene, a table or an exported PNG"),
        Action("paste", "File", "Paste a table", "Ctrl+V", lambda w: w.files.paste(), "Cells from a spreadsheet"),
        Action("save", "File", "Save", "Ctrl+S", lambda w: w.files.save(), apart=True),
        Action("save-as", "File", "Save as…", "Ctrl+Shift+S", lambda w: w.files.save(ask=True)),
        Action("figure", "File/Export", "Figure…", "Ctrl+E", lambda w: w.exports.figure(), "PNG, PDF or SVG",
               apart=True),
        Action("samples", "File/Export", "Samples…", "", lambda w: w.exports.samples(), "As CSV"),
        Action("predictions", "File/Export", "Predictions…", "", lambda w: w.exports.predictions(), "As CSV"),
        Action("scores", "File/Export", "Scores…", "", lambda w: w.exports.scores(), "As CSV"),
        Action("model", "File/Export", "Model…", "", lambda w: w.exports.model(), "A fitted scikit-learn pipeline"),
        Action("copy-figure", "File", "Copy the figure", "Ctrl+Shift+C", lambda w: w.exports.copy_figure()),
        Action("python", "File", "Copy as Python", "Ctrl+Shift+P", lambda w: w.exports.copy_python(),
               "A script that rebuilds this model"),
        Action("quit", "File", "Quit", "Ctrl+Q", lambda w: w.close(), apart=True),

        Action("undo", "Edit", "Undo", "Ctrl+Z", lambda w: w.document.undo(), enabled=lambda w: w.document.state.past),
        Action("redo", "Edit", "Redo", "Ctrl+Shift+Z Ctrl+Y", lambda w: w.document.redo(),
               enabled=lambda w: w.document.state.future),
        _tool("move", "Move", "V", "Drag centres, handles and points. Shift-drag selects several.", apart=True),
        _tool("brush", "Brush", "B", "Paint points of the chosen class. The wheel sets the radius."),
        _tool("erase", "Erase", "E", "Remove points, and blobs by their centres. The wheel sets the radius."),
        Action("select-all", "Edit/Select", "Select all", "Ctrl+A",
               lambda w: w.document.select(contents.everything(w.document.scene)), apart=True),
        Action("select-class", "Edit/Select", "Select the whole class", "C", _select_class, "Or row or column"),
        Action("next", "Edit/Select", "Next blob", "N", partial(_select_next, 1), enabled=_has_blobs),
        Action("previous", "Edit/Select", "Previous blob", "Shift+N", partial(_select_next, -1), enabled=_has_blobs),
        Action("escape", "Edit/Select", "Nothing", "Esc", lambda w: w.escape(), "Also cancels a drag, or ends a talk"),
        Action("duplicate", "Edit", "Duplicate", "Ctrl+D", lambda w: w.inspector.duplicate_blobs(),
               enabled=lambda w: w.document.selection.blobs),
        Action("delete", "Edit", "Delete", "Del Backspace", lambda w: w.inspector.delete(), enabled=_selected),
        Action("clear", "Edit", "Clear", "", _edit("Clear", _clear), "Remove every blob and point, on screen or off"),

        Action("redraw", "Scene", "Draw new samples", "D", _edit("Draw new samples", contents.redraw),
               "Other samples from the same blobs", _has_blobs),
        Action("fit-blobs", "Scene", "Fit blobs to the points", "", _edit("Fit blobs", contents.fit_blobs),
               "Replace the points by a Gaussian for each class, to play with", lambda w: w.document.scene.points),
        Action("add-class", "Scene", "Add a class", "", lambda w: w.classes.add_class(), apart=True),
        Action("add-blob", "Scene", "Add a blob", "A", lambda w: w.canvas.place_blob(w.document.classes),
               "Of the chosen class, in the middle of the plot"),
        Action("add-feature", "Scene", "Add a feature", "", _edit("Add a feature", structure.add_features)),
        Action("add-label", "Scene", "Add a label", "", _edit("Add a label", structure.add_label)),
        Action("names", "Scene", "Features and labels…", "", lambda w: w.ask_names(), "Rename or delete them"),
        Action("caption", "Scene", "Title and caption…", "F2", lambda w: w.ask_caption(), apart=True),
        Action("reset", "Scene", "Reset", "R", lambda w: w.presenter.reset(), "Back to the scene as it was opened"),

        _mode("single", "Ctrl+1", "One method"),
        _mode("compare", "Ctrl+2", "Several methods side by side"),
        _mode("experiment", "Ctrl+3", "Rank the methods, or vary a quantity"),
        *map(_layer, LAYERS),
        Action("fit", "View", "Fit to the data", "F", lambda w: w.canvas.fit(), apart=True),
        Action("zoom-in", "View", "Zoom in", "+ =", lambda w: w.canvas.zoom(0.8)),
        Action("zoom-out", "View", "Zoom out", "-", lambda w: w.canvas.zoom(1.25)),
        Action("pin", "View", "Pin a point", "P", _pin_middle, "The arrow keys then move it"),
        Action("slice", "View", "Slice through the pin", "S", _slice_at_pin, "Click a sample to pin it first",
               lambda w: len(w.document.scene.features) > 2 and w.canvas.stage.pin is not None),
        Action("show-caption", "View", "Caption", "", lambda w: w.caption.set_dismissed(not w.caption.dismissed),
               checked=lambda w: not w.caption.dismissed, apart=True),
        Action("tools", "View", "Left panel", "F4", lambda w: w.toggle_tools(), checked=lambda w: w.tools_shown),
        _theme("system", "As the system"),
        _theme("light", "Light"),
        _theme("dark", "Dark"),
        Action("present", "View", "Present", "F5", lambda w: w.presenter.toggle(), "Full screen, for a projector",
               checked=_presenting, apart=True),
        Action("present-folder", "View", "Present a folder…", "", lambda w: w.presenter.present_folder()),
        Action("next-scene", "View", "Next scene", "PgDown", lambda w: w.presenter.step(1), enabled=_presenting),
        Action("previous-scene", "View", "Previous scene", "PgUp", lambda w: w.presenter.step(-1), enabled=_presenting),

        *map(_example, sources.examples()),
        Action("keys", "Help", "Mouse and keys", "F1", lambda w: w.show_keys()),
        Action("about", "Help", "About Classifuse", "", lambda w: w.show_about()),
    ]
    # fmt: on


# None is a separator, and "" a gap that takes the spare room.
TOOLBAR = (
    "move",
    "brush",
    "erase",
    None,
    "undo",
    "redo",
    None,
    "redraw",
    "",
    "single",
    "compare",
    "experiment",
    "",
)
CONTEXT_MENU = ("duplicate", "delete", "select-class", "slice", "fit")

MOUSE = (
    ("Add a blob", "Drag a chip onto the plot"),
    ("Move a blob", "Drag its centre"),
    ("Stretch and tilt it", "Drag a handle on its outline"),
    ("Move a whole class, row or column", "Ctrl-drag a centre"),
    ("Select several", "Shift-click, or Shift-drag a box"),
    ("Pin the point at the cursor", "Click"),
    ("Pan", "Drag the background, or drag with the right button"),
    ("Zoom, or size the brush", "Wheel"),
    ("Nudge the selection, the pin or the view", "Arrow keys; further with Shift"),
)

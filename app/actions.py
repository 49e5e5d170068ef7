"""Every command, declared once. The menus, the toolbar, the shortcuts and Help are made from this table."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from msgspec.structs import asdict, replace
from PySide6.QtGui import QKeySequence

from ..core.base.params import Param
from ..core.display.panels import layer_applies
from ..core.scene import contents, structure
from ..core.scene.scene import Scene
from ..core.scene.settings import LAYER_PARAMS
from .appearance import Appearance
from .dialogs.gallery import Gallery
from .dialogs.small import LayoutDialog, NamesDialog, about_dialog, shortcuts_dialog
from .document import Document
from .exports import Exports
from .files import Files
from .presenter import Presenter
from .status import Status
from .workspace import Workspace


@dataclass(frozen=True)
class Action:
    name: str
    menu: str  # "File/Export" is a submenu
    title: str
    keys: str  # alternatives between spaces
    run: Callable[[], object]
    tip: str = ""
    enabled: Callable[[], object] | None = None
    checked: Callable[[], object] | None = None
    apart: bool = False  # a separator goes above it

    @property
    def shown_keys(self) -> str:
        native = QKeySequence.SequenceFormat.NativeText
        return " or ".join(QKeySequence(keys).toString(native) for keys in self.keys.split())


@dataclass(frozen=True)
class Parts:
    """What the commands work on."""

    document: Document
    workspace: Workspace
    files: Files
    exports: Exports
    presenter: Presenter
    appearance: Appearance
    status: Status
    quit: Callable[[], object]


# fmt: off
def _file_actions(parts: Parts) -> list[Action]:
    files, exports = parts.files, parts.exports

    def ask_layout() -> None:
        LayoutDialog(parts.workspace, parts.document, parts.workspace.canvas.fit).open()

    return [
        Action("new", "File", "New", "Ctrl+N", files.new, "An empty scene"),
        Action("examples", "File", "Examples…", "Ctrl+G", lambda: Gallery(parts.workspace, files.open).open(),
               "Scenes that teach"),
        Action("layout", "File", "Start from a layout…", "Ctrl+L", ask_layout, "Grid, ring, moons…"),
        Action("open", "File", "Open…", "Ctrl+O", files.ask_open, "A scene, an exported PNG, or one or more tables"),
        Action("paste", "File", "Paste a table", "Ctrl+V", files.paste, "Cells from a spreadsheet"),
        Action("save", "File", "Save", "Ctrl+S", files.save, apart=True),
        Action("save-as", "File", "Save as…", "Ctrl+Shift+S", partial(files.save, ask=True)),
        Action("figure", "File/Export", "Figure…", "Ctrl+E", lambda: exports.figure(parts.workspace.mode == "curves"),
               "PNG, PDF, SVG, EPS or TIFF", apart=True),
        Action("animation", "File/Export", "Animation…", "", exports.animation, "Of the setting that is being played",
               lambda: parts.workspace.player.track),
        Action("samples", "File/Export", "Samples…", "", exports.samples, "As CSV"),
        Action("predictions", "File/Export", "Predictions…", "", exports.predictions, "As CSV"),
        Action("scores", "File/Export", "Scores…", "", exports.scores, "As CSV"),
        Action("curve-points", "File/Export", "Curves…", "", exports.curve_points, "ROC and the others, as CSV"),
        Action("model", "File/Export", "Model…", "", exports.model, "A fitted scikit-learn pipeline"),
        Action("copy-figure", "File", "Copy the figure", "Ctrl+Shift+C", exports.copy_figure),
        Action("python", "File", "Copy as Python", "Ctrl+Shift+P", exports.copy_python,
               "A script that rebuilds this model"),
        Action("quit", "File", "Quit", "Ctrl+Q", parts.quit, apart=True),
    ]


def _edit_actions(parts: Parts) -> list[Action]:
    document, canvas = parts.document, parts.workspace.canvas
    classes, inspector = parts.workspace.classes, parts.workspace.inspector

    def tool(name: str, title: str, key: str, tip: str, apart: bool = False) -> Action:
        def choose() -> None:
            canvas.set_tool(name)
            parts.status.tell(tip)

        return Action(name, "Edit", title, key, choose, tip, checked=lambda: canvas.stage.tool == name, apart=apart)

    def select_class() -> None:
        classes.choose_class(classes.label, classes.current.id)
        canvas.setFocus()

    def escape() -> None:
        if not canvas.escape() and parts.presenter.active:
            parts.presenter.stop()

    def clear() -> None:
        document.edit("Clear", lambda scene: contents.delete(scene, contents.everything(scene)))

    return [
        Action("undo", "Edit", "Undo", "Ctrl+Z", document.undo, enabled=lambda: document.state.past),
        Action("redo", "Edit", "Redo", "Ctrl+Shift+Z Ctrl+Y", document.redo, enabled=lambda: document.state.future),
        tool("move", "Move", "V", "Drag centres, handles and points. Shift-drag selects several.", apart=True),
        tool("brush", "Brush", "B", "Paint points of the chosen class. The wheel sets the radius."),
        tool("erase", "Erase", "E", "Remove points, and blobs by their centres. The wheel sets the radius."),
        Action("select-all", "Edit/Select", "Select all", "Ctrl+A",
               lambda: document.select(contents.everything(document.scene)), apart=True),
        Action("select-class", "Edit/Select", "Select the whole class", "C", select_class, "Or row or column"),
        Action("next", "Edit/Select", "Next blob", "N", partial(canvas.select_next_blob, 1),
               enabled=lambda: document.scene.blobs),
        Action("previous", "Edit/Select", "Previous blob", "Shift+N", partial(canvas.select_next_blob, -1),
               enabled=lambda: document.scene.blobs),
        Action("escape", "Edit/Select", "Nothing", "Esc", escape, "Also cancels a drag, or ends a talk"),
        Action("duplicate", "Edit", "Duplicate", "Ctrl+D", inspector.duplicate_blobs,
               enabled=lambda: document.selection.blobs),
        Action("delete", "Edit", "Delete", "Del Backspace", inspector.delete, enabled=lambda: len(document.selection)),
        Action("clear", "Edit", "Clear", "", clear, "Remove every blob and point, on screen or off"),
    ]


def _scene_actions(parts: Parts) -> list[Action]:
    document, workspace, player = parts.document, parts.workspace, parts.workspace.player

    def edit(title: str, change: Callable[[Scene], Scene]) -> Callable[[], object]:
        return partial(document.edit, title, change)

    return [
        Action("redraw", "Scene", "Draw new samples", "D", edit("Draw new samples", contents.redraw),
               "Other samples from the same blobs", lambda: document.scene.blobs),
        Action("fit-blobs", "Scene", "Fit blobs to the points", "", edit("Fit blobs", contents.fit_blobs),
               "Replace the points by a Gaussian for each class, to play with", lambda: document.scene.points),
        Action("step-on", "Scene/Play", "Step on", ".", partial(player.step, 1), enabled=lambda: player.ready),
        Action("step-back", "Scene/Play", "Step back", ",", partial(player.step, -1), enabled=lambda: player.ready),
        Action("add-class", "Scene", "Add a class", "", workspace.classes.add_class, apart=True),
        Action("add-blob", "Scene", "Add a blob", "A", lambda: workspace.canvas.place_blob(document.classes),
               "Of the chosen class, in the middle of the plot"),
        Action("add-feature", "Scene", "Add a feature", "", edit("Add a feature", structure.add_features)),
        Action("add-label", "Scene", "Add a label", "", edit("Add a label", structure.add_label)),
        Action("names", "Scene", "Features and labels…", "", lambda: NamesDialog(workspace, document).open(),
               "Rename or delete them"),
        Action("caption", "Scene", "Title and caption…", "F2", workspace.ask_caption, apart=True),
        Action("reset", "Scene", "Reset", "R", parts.presenter.reset, "Back to the scene as it was opened"),
    ]


def _view_actions(parts: Parts) -> list[Action]:
    document, workspace, presenter, appearance = parts.document, parts.workspace, parts.presenter, parts.appearance
    canvas, caption = workspace.canvas, workspace.caption

    def mode(name: str, key: str, tip: str) -> Action:
        choose = partial(workspace.set_mode, name)
        return Action(name, "View", name.capitalize(), key, choose, tip, checked=lambda: workspace.mode == name)

    def layer(param: Param) -> Action:
        def shown() -> object:
            return asdict(document.scene.layers)[param.name]

        def switch() -> None:
            layers = replace(document.scene.layers, **{param.name: not shown()})
            document.edit(f"Switch {param.title.lower()}", lambda scene: replace(scene, layers=layers))

        def applies() -> bool:
            return layer_applies(document.scene, param.name)

        return Action(f"layer-{param.name}", "View/Layers", param.title, "", switch, param.help, applies, shown)

    def theme(name: str, title: str) -> Action:
        choose = partial(appearance.choose, name)
        return Action(name, "View/Theme", title, "", choose, checked=lambda: appearance.name == name)

    def presenting() -> bool:
        return presenter.active

    return [
        mode("single", "Ctrl+1", "One method"),
        mode("compare", "Ctrl+2", "Several methods side by side"),
        mode("experiment", "Ctrl+3", "Rank the methods, or vary a quantity"),
        mode("curves", "Ctrl+4", "Judge the probabilities, and set thresholds"),
        *map(layer, LAYER_PARAMS),
        Action("fit", "View", "Fit to the data", "F", canvas.fit, apart=True),
        Action("zoom-in", "View", "Zoom in", "+ =", partial(canvas.zoom, 0.8)),
        Action("zoom-out", "View", "Zoom out", "-", partial(canvas.zoom, 1.25)),
        Action("pin", "View", "Pin a point", "P", canvas.pin_middle, "The arrow keys then move it"),
        Action("slice", "View", "Slice through the pin", "S", canvas.slice_at_pin, "Click a sample to pin it first",
               lambda: len(document.scene.features) > 2 and canvas.stage.pin is not None),
        Action("show-caption", "View", "Caption", "", lambda: caption.set_dismissed(not caption.dismissed),
               checked=lambda: not caption.dismissed, apart=True),
        Action("tools", "View", "Left panel", "F4", workspace.toggle_tools, checked=lambda: workspace.tools_shown),
        theme("system", "As the system"),
        theme("light", "Light"),
        theme("dark", "Dark"),
        Action("present", "View", "Present", "F5", presenter.toggle, "Full screen, for a projector",
               checked=presenting, apart=True),
        Action("present-folder", "View", "Present a folder…", "", presenter.present_folder),
        Action("next-scene", "View", "Next scene", "PgDown", partial(presenter.step, 1), enabled=presenting),
        Action("previous-scene", "View", "Previous scene", "PgUp", partial(presenter.step, -1), enabled=presenting),
    ]
# fmt: on


def _mouse_help() -> list[tuple[str, str]]:
    """With this system's names for the keys: on a Mac, what Qt calls Ctrl is ⌘."""
    native = QKeySequence.SequenceFormat.NativeText
    names = {key: QKeySequence(f"{key}+A").toString(native)[:-1].rstrip("+") for key in ("Ctrl", "Shift")}
    return [(what, how.format(**names)) for what, how in MOUSE]


def _help(table: list[Action]) -> list[tuple[str, list[tuple[str, str]]]]:
    groups: dict[str, list[tuple[str, str]]] = {"On the plot": _mouse_help()}
    for action in table:
        top, _, sub = action.menu.partition("/")
        groups.setdefault(top, []).append((f"{sub}: {action.title}" if sub else action.title, action.shown_keys))
    return list(groups.items())


def action_table(parts: Parts) -> list[Action]:
    table: list[Action] = [
        *_file_actions(parts),
        *_edit_actions(parts),
        *_scene_actions(parts),
        *_view_actions(parts),
        Action("keys", "Help", "Mouse and keys", "F1", lambda: shortcuts_dialog(parts.workspace, _help(table)).open()),
        Action("about", "Help", "About Classifuse", "", lambda: about_dialog(parts.workspace).open()),
    ]
    return table


# Groups of buttons. Separators come between the groups of a cluster, and the spare room between the clusters.
TOOLBAR = (
    (("move", "brush", "erase"), ("undo",), ("redraw",)),
    (("single", "compare", "experiment", "curves"),),
)
CONTEXT_MENU = ("duplicate", "delete", "select-class", "slice", "fit")

MOUSE = (
    ("Add a blob", "Drag a chip onto the plot"),
    ("Move a blob", "Drag its centre"),
    ("Stretch and tilt it", "Drag a handle on its outline"),
    ("Move a whole class, row or column", "{Ctrl}-drag a centre"),
    ("Select several", "{Shift}-click, or {Shift}-drag a box"),
    ("Pin the point at the cursor", "Click"),
    ("Play a setting", "The ▶ in its field, or Scene ▸ Play; then Space"),
    ("Pan", "Drag the background, drag with the right button, or scroll with two fingers"),
    ("Zoom", "Wheel, or pinch"),
    ("Size the brush", "Wheel; with {Ctrl} it zooms"),
    ("Nudge the selection, the pin or the view", "Arrow keys; further with {Shift}"),
)

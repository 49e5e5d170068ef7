"""Everything that leaves the window: figures, tables, the model and its code.

Each is computed afresh from the document's scene, never from what happens to be on screen.
"""

from collections.abc import Callable, Mapping
from functools import partial

from PySide6.QtGui import QGuiApplication

from ..core.base.files import write_file
from ..core.base.names import listing, look_up
from ..core.display.curve_charts import curve_recipes
from ..core.display.tracks import ANIMATION_FORMATS
from ..core.evaluation import report
from ..core.evaluation.probability_curves import probability_curves
from ..core.evaluation.sweep import sweep_csv
from ..core.export.script import python_script
from ..core.export.tables import sample_predictions_csv, samples_csv
from ..core.fitting.models import rows_in_model
from ..core.scene.scene import Scene
from ..core.scene.slide import RankingResult, SweepResult
from .canvas.canvas import Canvas
from .dialogs import prompts
from .dialogs.export import ExportDialog, Maker, copy_figure
from .dialogs.prompts import Button
from .document import Document
from .fields import end_editing
from .panels.player import Player
from .status import Status

CSV = {".csv": "CSV table"}
HELD_OUT = "Each row is predicted by a model that was fitted without it."
REPORTS = {**CSV, ".md": "Markdown", ".tex": "LaTeX", ".json": "JSON"}


class Exports:
    def __init__(
        self, canvas: Canvas, player: Player, document: Document, status: Status, save_scene: Callable[[], bool]
    ) -> None:
        self.player = player
        self.canvas, self.document, self.status, self.save_scene = canvas, document, status, save_scene

    def _plots(self) -> Maker:
        extents, aspect = self.canvas.extents(), self.canvas.aspect

        def make(scene: Scene, kind: str) -> bytes:
            from ..core.export.plots import plots_figure

            return plots_figure(scene, kind, extents, aspect)

        return make

    def figure(self, curves_first: bool = False) -> None:
        def curves(scene: Scene, kind: str) -> bytes:
            from ..core.export.charts import probability_figure

            return probability_figure(scene, probability_curves(scene, curve_recipes(scene)), kind)

        def confusion(scene: Scene, kind: str) -> bytes:
            from ..core.export.charts import confusion_figure

            return confusion_figure(scene, kind)

        end_editing(self.canvas)
        makers = {"plots": self._plots(), "confusion": confusion, "curves": curves}
        ExportDialog(self.canvas, self.document, {"curves": curves} | makers if curves_first else makers).open()

    def animation(self) -> None:
        from ..core.export.animation import frame_paths, write_animation

        end_editing(self.canvas)
        self.player.pause()
        track, scene, values, state = self.player.track, self.player.base, self.player.values, self.document.state
        if track is None:  # an edit that was still being typed has closed it
            self.status.tell("Play a setting first, and then export it.")
            return
        path = prompts.ask_save_path(self.canvas, "Export the animation", state.name, ANIMATION_FORMATS, state.files)
        if path is None:
            return
        paths, extents, aspect = frame_paths(path, len(values)), self.canvas.extents(), self.canvas.aspect
        taken = [own.name for own in paths if own != path and own.exists()]
        question = f"These files are there already: {listing(taken, 3)}."
        if taken and not prompts.choose(self.canvas, question, ["Replace them"]):
            return

        def work() -> None:
            write_animation(track.frames(scene, values), [path], state.files, extents, aspect)

        if prompts.attempt(self.canvas, "Drawing the animation…", work):
            self.status.tell(f"Saved {paths[0]}" + (f" to {paths[-1].name}." if len(paths) > 1 else "."))

    def copy_figure(self) -> None:
        if copy_figure(self.canvas, self._plots(), self.document.scene, "plots"):
            self.status.tell("Copied the figure.")

    def sweep(self, result: SweepResult, as_figure: bool) -> None:
        def make(scene: Scene, kind: str) -> bytes:
            from ..core.export.charts import sweep_figure

            return sweep_figure(scene, result, kind)

        if as_figure:
            ExportDialog(self.canvas, self.document, {"sweep": make}).open()
        else:
            self._write("curves", CSV, lambda *_: sweep_csv(result))

    def _write(self, what: str, kinds: Mapping[str, str], make: Callable[[Scene, str], bytes], hint: str = "") -> None:
        end_editing(self.canvas)
        name = f"{self.document.state.name} {what}"
        if path := prompts.ask_save_path(self.canvas, f"Export the {what}", name, kinds, self.document.state.files):
            content = partial(make, self.document.scene, path.suffix.lower())
            if prompts.attempt(self.canvas, f"Writing the {what}…", lambda: write_file(path, content())):
                self.status.tell(f"Saved {path}. {hint}")

    def samples(self) -> None:
        self._write("samples", CSV, lambda scene, _: samples_csv(scene))

    def predictions(self) -> None:
        self._write("predictions", CSV, lambda scene, _: sample_predictions_csv(scene), HELD_OUT)

    def scores(self) -> None:
        self._write("scores", CSV, lambda scene, _: report.scores_csv(scene))

    def curve_points(self) -> None:
        self._write("curves", CSV, lambda scene, _: probability_curves(scene, curve_recipes(scene)).as_csv())

    def ranking(self, ranking: RankingResult) -> None:
        self._write("ranking", REPORTS, lambda _, suffix: look_up(report.FORMATS, suffix, "format")(ranking))

    def model(self) -> None:
        def make(scene: Scene, _: str) -> bytes:
            from ..core.estimators.from_scene import model_file

            return model_file(scene)

        warning = rows_in_model(self.document.scene)
        if warning and not prompts.choose(self.canvas, warning, ["Save it"]):
            return
        self._write("model", {".joblib": "scikit-learn pipeline"}, make, "Use it as joblib.load(path).predict(frame).")

    def _samples_are_on_disk(self) -> bool:
        state = self.document.state
        if not state.origin or not state.saved:
            return False
        return state.saved.data_key == state.scene.data_key and state.saved.labels == state.scene.labels

    def copy_python(self) -> None:
        """The script opens the scene's file for its samples. A design that has none is written into it."""
        state = self.document.state
        if (state.scene.points or state.scene.private) and not self._samples_are_on_disk():
            question = "The script reads the samples from the scene's file. Save the scene now?"
            if prompts.ask(self.canvas, question, Button.Save) != Button.Save or not self.save_scene():
                return
        write = partial(python_script, state.scene, state.origin if self._samples_are_on_disk() else None)
        if prompts.attempt(self.canvas, "Writing the script…", write, QGuiApplication.clipboard().setText):
            self.status.tell("Copied a Python script that rebuilds this model.")

"""Everything that leaves the window: figures, tables, the model and its code.

Each is computed afresh from the document's scene, never from what happens to be on screen.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtGui import QGuiApplication

from ..core.evaluation import report
from ..core.evaluation.ranking import Ranking
from ..core.files import write_file
from ..core.params import look_up
from ..core.scene.scene import Scene
from ..core.tables import writing
from .dialogs import prompts
from .dialogs.export import ExportDialog, Maker, copy_figure

if TYPE_CHECKING:
    from ..core.evaluation.sweep import Curves
    from .window import Window

CSV = {".csv": "CSV table"}
REPORTS = {**CSV, ".md": "Markdown", ".tex": "LaTeX", ".json": "JSON"}


class Exports:
    def __init__(self, window: Window) -> None:
        self.window, self.document = window, window.document

    def _plots(self) -> Maker:
        extents, aspect = self.window.canvas.extents(), self.window.canvas.aspect

        def make(scene: Scene, kind: str) -> bytes:
            from ..core.figures.plots import plots_figure

            return plots_figure(scene, kind, extents, aspect)

        return make

    def figure(self) -> None:
        def confusion(scene: Scene, kind: str) -> bytes:
            from ..core.figures.charts import confusion_figure

            return confusion_figure(scene, kind)

        self.window.end_editing()
        ExportDialog(self.window, self.document, {"The plots": self._plots(), "Confusion matrix": confusion}).open()

    def copy_figure(self) -> None:
        copy_figure(self.window, self._plots(), self.document.scene, partial(self.window.tell, "Copied the figure."))

    def curves(self, curves: Curves, as_figure: bool) -> None:
        def make(scene: Scene, kind: str) -> bytes:
            from ..core.figures.charts import curves_figure

            return curves_figure(scene, curves, kind)

        if as_figure:
            ExportDialog(self.window, self.document, {"Error curves": make}).open()
        else:
            self._write("curves", CSV, lambda *_: curves.as_csv())

    def _write(self, what: str, kinds: Mapping[str, str], make: Callable[[Scene, str], bytes], hint: str = "") -> None:
        self.window.end_editing()
        scene = self.document.scene
        if path := prompts.ask_save_path(self.window, f"Export the {what}", f"{self.window.name} {what}", kinds):

            def work() -> None:
                write_file(path, make(scene, path.suffix.lower()))

            prompts.run_task(
                self.window, f"Writing the {what}…", work, lambda _: self.window.tell(f"Saved {path}. {hint}")
            )

    def samples(self) -> None:
        self._write("samples", CSV, lambda scene, _: writing.samples_csv(scene))

    def predictions(self) -> None:
        self._write("predictions", CSV, lambda scene, _: writing.sample_predictions_csv(scene))

    def scores(self) -> None:
        self._write("scores", CSV, lambda scene, _: report.scores_csv(scene))

    def ranking(self, ranking: Ranking) -> None:
        self._write("ranking", REPORTS, lambda _, suffix: look_up(report.FORMATS, suffix, "format")(ranking))

    def model(self) -> None:
        def make(scene: Scene, _: str) -> bytes:
            from ..core.estimators.from_scene import model_file

            return model_file(scene)

        self._write("model", {".joblib": "scikit-learn pipeline"}, make, "Use it as joblib.load(path).predict(frame).")

    def copy_python(self) -> None:
        """The script opens the scene's file for its samples. A design that has none is written into it."""
        state = self.document.state
        on_disk = state.origin and state.saved and state.saved.data_key == state.scene.data_key
        on_disk = on_disk and state.saved and state.saved.labels == state.scene.labels
        if not on_disk and state.scene.points:
            question = "The script reads the rows from the scene's file. Save the scene now?"
            if prompts.ask(self.window, question, prompts.Button.Save) != prompts.Button.Save:
                return
            if not (on_disk := self.window.files.save()):
                return
        scene, source = state.scene, state.origin if on_disk else None

        def work() -> str:
            from ..core.estimators.from_scene import python_script

            return python_script(scene, source)

        def place(script: str) -> None:
            QGuiApplication.clipboard().setText(script)
            self.window.tell("Copied a Python script that rebuilds this model.")

        prompts.run_task(self.window, "Writing the script…", work, place)

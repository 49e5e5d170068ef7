"""`classifuse.plot` on two features, against scikit-learn's own display. Both get the rows, a legend, and are drawn."""

from collections.abc import Iterator
from typing import Any

import matplotlib
from sklearn.datasets import make_classification
from sklearn.ensemble import RandomForestClassifier
from sklearn.inspection import DecisionBoundaryDisplay
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC
from timing import Result, race

import classifuse


def _against_the_display(model: Any, resolution: int) -> Result:
    matplotlib.use("Agg")
    from matplotlib import pyplot

    x, y = make_classification(500, 2, n_redundant=0, n_classes=3, n_clusters_per_class=1, random_state=1)
    model.fit(x, y)

    def ours() -> None:
        classifuse.plot(model, x, y, grid_resolution=resolution).canvas.draw()
        pyplot.close()

    def theirs() -> None:
        display = DecisionBoundaryDisplay.from_estimator(model, x, grid_resolution=resolution, alpha=0.3)
        display.ax_.legend(*display.ax_.scatter(*x.T, c=y).legend_elements())
        display.figure_.canvas.draw()
        pyplot.close()

    title = f"plot, {type(model).__name__}, {resolution}×{resolution}"
    return Result(title, "DecisionBoundaryDisplay", *race(ours, theirs, rounds=9), 2)


def plots() -> Iterator[Result]:
    for model in (LogisticRegression(), KNeighborsClassifier(), SVC(), RandomForestClassifier(random_state=0)):
        for resolution in (100, 500):
            yield _against_the_display(model, resolution)

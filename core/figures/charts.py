"""The exported confusion matrices and error curves."""

import numpy as np
from matplotlib.ticker import NullLocator

from ..errors import ClassifuseError
from ..evaluation.engine import score
from ..evaluation.quantities import QUANTITIES
from ..evaluation.sweep import Curves
from ..methods.recipes import title_of
from ..scene.scene import Scene
from .look import confusion_colours
from .page import Page, render

MARKS = "o^sDvP*X"


def confusion_figure(scene: Scene, kind: str) -> bytes:
    """One matrix for each label, of test samples."""
    card = score(scene, [scene.recipe], with_training=False)
    tally = card.tests[0]
    if isinstance(tally, str):
        raise ClassifuseError(tally)

    def draw(page: Page) -> None:
        figure, count, font = page.figure, len(scene.labels), scene.figure["font_size"]
        side = min(figure.get_figwidth() / count, 0.5 * max(scene.sizes) + 1.5)
        if page.free_height:
            page.set_height(side + font / 15)
        for index, (label, confusion) in enumerate(zip(scene.labels, tally.confusions)):
            axes, size = figure.add_subplot(1, count, index + 1), len(confusion)
            fills, dark = confusion_colours(confusion, label, page.look)
            axes.pcolormesh(np.arange(size), np.arange(size), fills / 255, edgecolor=page.look.paper, linewidth=0.5)
            small = min(0.9 * font, 0.62 * side * 72 / size / (0.65 * len(str(confusion.max())) + 0.4))
            for row, column in np.argwhere(confusion).tolist():
                colour = page.look.paper if dark[row, column] else page.look.ink
                axes.text(column, row, confusion[row, column], ha="center", va="center", color=colour, size=small)
            upright = sum(map(len, label.names)) * font > 80 * side
            ticks = min(0.85 * font, 0.6 * side * 72 / size)
            axes.set_xticks(range(size), label.names, rotation=90 * upright, size=ticks)
            axes.set_yticks(range(size), label.names, size=ticks)
            axes.set(xlabel="Predicted", ylabel="True", aspect=1, frame_on=False, ylim=(size - 0.5, -0.5))
            axes.tick_params(length=0)
            axes.set_title(page.lettered(index, f"{label.name}: {tally.accuracy[index]:.1%}"))
        note = f"{title_of(scene, scene.recipe)}. {card.protocol.describe()}."
        figure.supxlabel(page.wrapped(note, figure.get_figwidth(), 0.85), fontsize=0.85 * font)

    return render(scene, draw, kind)


def curves_figure(scene: Scene, curves: Curves, kind: str) -> bytes:
    def draw(page: Page) -> None:
        axes, look, quantity = page.figure.add_subplot(), page.look, QUANTITIES[curves.quantity]
        entries = []
        for index, (title, errors, low, high) in enumerate(zip(curves.titles, curves.errors, *curves.bands)):
            bayes = curves.recipes[index].method.name == "bayes"
            colour = look.ink if bayes else look.series(index)
            axes.fill_between(curves.values, 100 * low, 100 * high, color=colour, alpha=0.16, linewidth=0)
            style = "--" if bayes else "-" + MARKS[index % len(MARKS)]
            entries.append((axes.plot(curves.values, 100 * errors, style, color=colour, lw=1.1, ms=3.5)[0], title))
        if quantity.logarithmic:
            axes.set_xscale("log")
            axes.xaxis.set_minor_locator(NullLocator())
        axes.set_xticks(curves.values, [f"{value:g}" for value in curves.values])
        axes.set(xlabel=quantity.param.title, ylabel=curves.measure)
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(axis="y", color=look.faint, alpha=0.2, linewidth=0.5)
        note = page.wrapped(curves.describe(), 0.9 * page.figure.get_figwidth(), 0.85)
        axes.set_title(note, fontsize=0.85 * scene.figure["font_size"], color=look.faint)
        page.legend(entries)

    return render(scene, draw, kind)

"""What each command does. Their docstrings are their help. Heavy libraries load only when needed."""

import sys
from argparse import Namespace
from pathlib import Path

from msgspec.structs import replace

from ...core.base.errors import ClassifuseError
from ...core.base.files import is_same_file, refuse_to_overwrite, write_file
from ...core.base.names import look_up
from ...core.base.params import parse_numbers
from ...core.display.curve_charts import curve_recipes, curve_summary
from ...core.display.look import LIGHT
from ...core.display.panels import shown_recipes
from ...core.display.tracks import ANIMATION_FORMATS, track_named
from ...core.evaluation.engine import score
from ...core.evaluation.probability_curves import probability_curves
from ...core.evaluation.protocol import Protocol, plan
from ...core.evaluation.report import aligned
from ...core.fitting import sources
from ...core.fitting.examples import FIRST_EXAMPLE, example_words
from ...core.fitting.examples import examples as example_files
from ...core.fitting.models import rows_in_model
from ...core.scene.scene import Scene, Tile
from ...core.scene.settings import FIGURE_PARAMS, FIGURE_SUFFIXES, LAYER_PARAMS
from ...core.scene.validation import validated
from ...core.tables.table import Note
from .inputs import further_table, input_files, split_off_new_files
from .notes import say
from .options import announce, classifiers, lineup, methods, one_recipe, parse_settings, scene_from


def window(options: Namespace) -> None:
    from ..launch import run_window

    always_set = ("sources", "run", "new", "draws_regions")
    adapted = any(value is not None for name, value in vars(options).items() if name not in always_set)
    if adapted:
        options.sources = options.sources or [FIRST_EXAMPLE]
        scene = one_recipe(options, scene_from(options))
        run_window([], scene, [Path(name).absolute() for name in input_files(options)])
    else:
        run_window(list(map(sources.locate, options.sources)), None)


def examples(options: Namespace) -> None:
    """List the examples, one a line."""
    names = example_files()
    for name, path in names.items():
        print(name.ljust(max(map(len, names)) + 1), example_words(path)[0])


def _check_outputs(options: Namespace, suffixes: tuple[str, ...] = ()) -> None:
    """Refuse a bad name before the work, and never write over an input."""
    inputs = input_files(options)
    for path in map(Path, options.output):
        if suffixes and path.suffix.lower() not in suffixes:
            raise ClassifuseError(f"The output's name must end in {', '.join(suffixes)}, unlike “{path}”.")
        if not path.parent.is_dir():
            raise ClassifuseError(f"Could not write {path}: there is no folder {path.parent}.")
        refuse_to_overwrite(inputs, path)


def _styled(scene: Scene, options: Namespace, figure: str) -> Scene:
    pairs = [*options.style, f"pixels={options.size}"] if options.size else options.style
    changes = parse_settings(pairs, FIGURE_PARAMS, "the style", scene)
    if options.panel_title:
        changes["panel_titles"] = "\n".join(options.panel_title)
    return validated(scene.with_style(figure, **changes))


def _plotted(options: Namespace, figure: str = "plots") -> Scene:
    """The scene with the style, the layers and the panels that are asked for."""
    scene, chosen = lineup(options, _styled(scene_from(options), options, figure))
    known = {param.name: param.name for param in LAYER_PARAMS}
    layers = {look_up(known, name.removeprefix("no-"), "layer"): not name.startswith("no-") for name in options.layers}
    comparing = scene.comparing and not (options.method or options.classifier)
    scene = replace(scene, layers=replace(scene.layers, **layers), comparing=comparing)
    if len(chosen) > 1:
        tiles = tuple(Tile(recipe, label) for label in range(len(scene.labels)) for recipe in chosen)
        scene = replace(scene, tiles=tiles, columns=len(chosen) if len(scene.labels) > 1 else 0, comparing=True)
    return validated(replace(scene, comparing=options.show == "compare") if options.show else scene)


def _protocol(scene: Scene, options: Namespace) -> Protocol:
    if not options.jobs:
        raise ClassifuseError("--jobs must be 1 or more, or −1 for every core.")
    return plan(scene, options.folds, options.repeats, options.seed)


def render(options: Namespace) -> None:
    """Draw the decision regions. Several methods or classifiers make a grid."""
    _check_outputs(options, FIGURE_SUFFIXES)
    from ...core.export.page import kind_of
    from ...core.export.plots import plots_figure

    scene = _plotted(options, "confusion" if options.show == "confusion" else "plots")
    announce(scene, shown_recipes(scene))
    for path in options.output:
        if options.show == "confusion":
            from ...core.export.charts import confusion_figure

            write_file(path, confusion_figure(scene, kind_of(path)))
        else:
            write_file(path, plots_figure(scene, kind_of(path)))


def animate(options: Namespace) -> None:
    """Play one numeric setting, with steady axes and its value shown."""
    _check_outputs(options, tuple(ANIMATION_FORMATS))
    from ...core.export.animation import write_animation

    scene = _plotted(options)
    track = track_named(scene, options.vary)
    frames = track.frames(scene, parse_numbers(options.values) or track.values(*track.span))
    announce(scene, shown_recipes(scene), len(frames))
    write_animation(frames, options.output, input_files(options))


def evaluate(options: Namespace) -> None:
    """Rank every method that applies, on the same fresh draws or folds."""
    from ...core.evaluation import report
    from ...core.evaluation.ranking import contenders, rank

    _check_outputs(options, tuple(report.FORMATS))
    scene = scene_from(options)
    point = scene.recipe.operating_point
    scene, chosen = contenders(scene, classifiers(options, scene), methods(options, scene))
    if options.method and options.threshold is not None:
        chosen = [replace(chosen[0], operating_point=point), *chosen]
    protocol = _protocol(scene, options)
    announce(scene, chosen, protocol.n_splits)
    ranking = rank(scene, chosen, protocol, options.jobs, options.metric)
    sys.stdout.write(report.as_json(ranking) if options.json else report.as_text(ranking))
    for path in options.output:
        write_file(path, report.FORMATS[Path(path).suffix.lower()](report.as_result(ranking)))


def curves(options: Namespace) -> None:
    """Judge the probabilities on held-out rows: ROC, precision and recall, reliability, and rejection."""
    _check_outputs(options, (".csv", *FIGURE_SUFFIXES))
    scene = _styled(scene_from(options), options, "curves")
    scene, chosen = lineup(options, scene, curve_recipes(scene))
    announce(scene, chosen, plan(scene, repeats=1).n_splits)
    found = probability_curves(scene, chosen)
    say([Note(f"“{title}” could not be fitted: {reason}") for title, reason in found.failures])
    summary = curve_summary(found, LIGHT)
    lines = [["Method", *summary.columns], *([title, *cells] for title, cells in zip(summary.rows, summary.cells))]
    print(found.describe(), "", *aligned(lines), sep="\n")
    if scene.reject:
        tally = score(scene, chosen[:1], with_training=False).first_test
        label = scene.in_question.label
        answers = f"“{summary.rows[0]}” answers {tally.coverage[label]:.1%} of the rows"
        print(
            f"\n{answers}, and is right on {tally.kept_accuracy[label]:.1%} of those."
            if tally.kept[0, label]
            else answers
        )
    for path in options.output:
        if path.lower().endswith(".csv"):
            write_file(path, found.as_csv())
        else:
            from ...core.export.charts import probability_figure
            from ...core.export.page import kind_of

            write_file(path, probability_figure(scene, found, kind_of(path)))


def predict(options: Namespace) -> None:
    """Fit to SOURCE, then write a label and probabilities for every row of the new TABLE, in order, with its id."""
    from ...core.export.tables import predictions_csv

    _check_outputs(options)
    split_off_new_files(options)
    scene = one_recipe(options, scene_from(options))
    table = further_table(options.new, options, scene)
    say(table.notes)
    announce(scene, [scene.recipe])
    content = predictions_csv(scene, table)
    if any(is_same_file(new, old) for new in options.new for old in options.sources):
        say([Note("These are the training rows, so the model has seen them. `classifuse evaluate` tests it fairly.")])
    for path in options.output:
        write_file(path, content)
    if not options.output:
        sys.stdout.write(content.decode("utf-8-sig"))


def sweep(options: Namespace) -> None:
    """Vary one quantity over repeated draws or folds, and give each method's error with its interval."""
    from ...core.evaluation import sweep as sweeping

    _check_outputs(options, (".csv", *FIGURE_SUFFIXES))
    scene = _styled(scene_from(options), options, "sweep")
    scene, chosen = lineup(options, scene, sweeping.usual_recipes(scene))
    values = parse_numbers(options.values)
    protocol = _protocol(scene, options)
    announce(scene, chosen, protocol.n_splits)
    errors = sweeping.sweep(scene, options.vary, values, chosen, protocol, options.jobs)
    if not options.output:
        sys.stdout.write(errors.as_csv().decode("utf-8-sig"))
    for path in options.output:
        if path.lower().endswith(".csv"):
            write_file(path, errors.as_csv())
        else:
            from ...core.export.charts import sweep_figure
            from ...core.export.page import kind_of

            write_file(path, sweep_figure(scene, errors.result(), kind_of(path)))


def fit(options: Namespace) -> None:
    """Save the fitted model as a scikit-learn pipeline that matches columns by name."""
    from ...core.estimators.from_scene import model_file

    _check_outputs(options)
    scene = one_recipe(options, scene_from(options))
    if warning := rows_in_model(scene):
        say([Note(warning)])
    announce(scene, [scene.recipe])
    content = model_file(scene)
    for path in options.output:
        write_file(path, content)

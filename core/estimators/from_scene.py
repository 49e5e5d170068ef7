"""Taking a scene's model away: as an estimator, a saved pipeline or a Python script."""

import io
from typing import Any

import numpy as np
import pandas
from sklearn.pipeline import Pipeline

from ..classifiers.catalogue import classifier_kind
from ..fusion.methods import RULES
from ..methods.recipes import classifiers_of, uses_truth
from ..methods.registry import METHODS
from ..scene.file import encode_scene
from ..scene.sampling import training, truth
from ..scene.scene import Choice, Scene
from .base import MethodEstimator
from .classifiers import (
    ComplementaryClassifier,
    FusionClassifier,
    MethodClassifier,
    SharedStructureClassifier,
)
from .columns import ColumnsByName
from .wrappers import BuiltIn


def _classifier(choice: Choice) -> Any:
    defaults = {param.name: param.default for param in classifier_kind(choice.name).params}
    changed = {name: value for name, value in choice.params.items() if value != defaults[name]}
    return BuiltIn(choice.name, changed) if changed else choice.name


def _priors(scene: Scene) -> Any:
    wanted = [
        {each.name: each.prior for each in label.classes} if label.priors == "typed" else label.priors
        for label in scene.labels
    ]
    return None if all(each == "observed" for each in wanted) else wanted if len(wanted) > 1 else wanted[0]


def _class_order(scene: Scene) -> list[list[str]] | None:
    order = [list(label.names) for label in scene.labels]
    return None if all(names == sorted(names) for names in order) else order


def _construction(scene: Scene) -> tuple[type[MethodEstimator], dict[str, Any]]:
    """The plainest estimator for the scene's recipe, and its arguments."""
    name, params = scene.recipe.method.name, dict(scene.recipe.method.params)
    choices = classifiers_of(scene, scene.recipe)
    arguments: dict[str, Any] = {}
    if choices:
        each = [_classifier(choice) for choice in choices]
        arguments["estimator"] = each if len(set(choices)) > 1 else each[0]
    if METHODS[name].labels == (1, 1):
        arguments["views"] = [list(view.features) for view in scene.views]
        if any(view.weight != 1 for view in scene.views):
            arguments["weights"] = [view.weight for view in scene.views]
    if (priors := _priors(scene)) is not None:
        arguments["priors"] = priors
    if name in RULES or name in ("weighted-distance", "concatenation", "stacking"):
        return FusionClassifier, {**arguments, "rule": name, **params}
    if name in ("complementary", "mediated"):
        return ComplementaryClassifier, {**arguments, **params, "mediated": name == "mediated"}
    if name == "shared-structure":
        return SharedStructureClassifier, arguments | params
    return MethodClassifier, {"method": name, "params": params, **arguments}


def scene_estimator(scene: Scene) -> MethodEstimator:
    """An unfitted estimator for the scene's method."""
    kind, arguments = _construction(scene)
    return kind(**arguments)


def training_rows(scene: Scene, true_parameters: bool = False) -> tuple[Any, ...]:
    """The arguments for `fit` (a data frame, class names, and groups if any), or for `fit_gaussians`."""
    data = truth(scene) if true_parameters else training(scene)
    y = np.column_stack([np.array(label.names, object)[classes] for label, classes in zip(scene.labels, data.y.T)])
    rest = (data.spread, data.count) if true_parameters else (data.groups,)
    x = pandas.DataFrame(data.x, columns=[feature.name for feature in scene.features])
    return x, y[:, 0] if y.shape[1] == 1 else y, *(part for part in rest if part is not None)


def scene_pipeline(scene: Scene) -> Pipeline:
    """The scene's model, fitted. It takes a data frame of raw rows."""
    model, true = scene_estimator(scene), uses_truth(scene, scene.recipe)
    x, *rest = training_rows(scene, true)
    (model.fit_gaussians if true else model.fit)(x.to_numpy(), *rest, class_order=_class_order(scene))
    return Pipeline([("columns", ColumnsByName(scene.features)), ("model", model)])


def model_file(scene: Scene) -> bytes:
    """The fitted pipeline, for `joblib.load`."""
    import joblib

    stream = io.BytesIO()
    joblib.dump(scene_pipeline(scene), stream)
    return stream.getvalue()


def _literal(value: Any) -> str:
    if isinstance(value, BuiltIn):
        return f"BuiltIn({value.name!r}, {value.params!r})"
    if not isinstance(value, list):
        return repr(value)
    if len(value) > 4 and type(value[0]) is int and value == list(range(value[0], value[-1] + 1)):
        return f"range({value[0]}, {value[-1] + 1})"
    return "[" + ", ".join(map(_literal, value)) + "]"


def python_script(scene: Scene, source: str | None) -> str:
    """A script that rebuilds the model. `source` opens the same samples; without one, the scene is inlined."""
    kind, arguments = _construction(scene)
    given = "".join(f"    {name}={_literal(value)},\n" for name, value in arguments.items())
    names = sorted([kind.__name__, "training_rows", *["BuiltIn"] * ("BuiltIn(" in given)])
    imports = [
        "from classifuse.core import load_scene",
        f"from classifuse.core.estimators import {', '.join(names)}",
    ]
    opening = f"scene = load_scene({source!r})"
    if source is None:
        imports = [imports[1], "from classifuse.core.scene.file import decode_scene"]
        lines = "".join(f"    {line!r}\n" for line in encode_scene(scene).decode().splitlines())
        opening = f"scene = decode_scene(\n{lines})"
    rows, fit = "X, y" + ", groups" * (training(scene).groups is not None), "fit"
    if true := uses_truth(scene, scene.recipe):
        rows, fit = "X, y, covariances, counts", "fit_gaussians"
    order = _class_order(scene)
    return "\n".join(
        [
            *imports,
            "",
            opening,
            f"{rows} = training_rows(scene{', true_parameters=True' * true})",
            f"model = {kind.__name__}(\n{given})",
            f"model.{fit}({rows}{f', class_order={order}' if order else ''})",
            "print(model.predict(X[:5]))  # new rows need the columns of X, in that order",
            "",
        ]
    )

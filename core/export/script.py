"""A Python script that rebuilds a scene's model."""

from typing import Any

import msgspec

from ..base.errors import ClassifuseError
from ..base.values import Frozen
from ..scene.file import encode_scene
from ..scene.recipes import specification_of, uses_truth
from ..scene.sampling import training
from ..scene.scene import Scene


def _literal(value: Any) -> str:
    """Source code for a part of a specification. It reads the fields, so a new one needs no change here."""
    if isinstance(value, Frozen):
        return f"{type(value).__name__}({', '.join(_arguments(value))})"
    if not isinstance(value, tuple):
        return repr(value)
    if len(value) > 4 and type(value[0]) is int and value == tuple(range(value[0], value[-1] + 1)):
        return f"tuple(range({value[0]}, {value[-1] + 1}))"
    if value and isinstance(value[0], Frozen):
        return "(\n" + "".join(f"        {_literal(item)},\n" for item in value) + "    )"
    items = ", ".join(map(_literal, value))
    return f"({items},)" if len(value) == 1 else f"({items})"


def _arguments(record: Frozen) -> list[str]:
    pairs = zip(msgspec.structs.fields(record), msgspec.structs.astuple(record))
    return [f"{field.name}={_literal(value)}" for field, value in pairs if value != field.default]


def python_script(scene: Scene, source: str | None) -> str:
    """`source` is a file or an example with the same samples. Without one, the scene is written into the script."""
    specification = specification_of(scene, scene.recipe)
    names = {"Choice", "ColumnsByName", "Specification", "SpecifiedClassifier", "training_rows"}
    if source is None and scene.private:
        raise ClassifuseError("A scene made from imported rows is never written into a script. Save it first.")
    if specification.views:
        names.add("View")
    if specification.threshold:
        names.add("Threshold")
    if source is None:
        names.add("decode_scene")
        opening = [
            "scene = decode_scene(",
            *(f"    {line!r}" for line in encode_scene(scene.without_findings()).decode().split("\n")),
            ")",
        ]
    else:
        names.add("load_scene")
        opening = [f"scene = load_scene({source!r})"]
    if uses_truth(scene, scene.recipe):
        reading = "X, y, covariances, counts = training_rows(scene, true_parameters=True)"
        fitting = "fit_gaussians(X.to_numpy(), y, covariances, counts)"
    elif training(scene).groups is None:
        reading, fitting = "X, y = training_rows(scene)", "fit(X.to_numpy(), y)"
    else:
        reading, fitting = "X, y, groups = training_rows(scene)", "fit(X.to_numpy(), y, groups=groups)"
    lines = [
        "from sklearn.pipeline import make_pipeline",
        "",
        f"from classifuse import {', '.join(sorted(names))}",
        "",
        *opening,
        reading,
        "specification = Specification(",
        *(f"    {argument}," for argument in _arguments(specification)),
        ")",
        f"classifier = SpecifiedClassifier(specification, classes={[list(label.names) for label in scene.labels]})",
        f"classifier.{fitting}",
        "model = make_pipeline(ColumnsByName(scene.features, scene.id_name), classifier)",
        "print(model.predict(X[:5]))  # it takes any data frame that has the table's columns",
    ]
    if files := list(dict.fromkeys(f"{feature.file}.csv" for feature in scene.features if feature.file)):
        lines.append(f"# It also takes new files like these: model.predict({files!r})")
    return "\n".join(lines) + "\n"

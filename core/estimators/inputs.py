"""From what users pass to an estimator, to arrays: X, y, groups, weights and priors."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas
from sklearn.utils import assert_all_finite, check_array
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_consistent_length, validate_data

from ..base.arrays import Array
from ..base.errors import ClassifuseError
from ..base.names import look_up
from ..models.data import Data
from ..models.fusion.combine import checked_priors
from ..models.source import Source
from ..models.specification import ClassWeights

FEWEST_UNNAMED_GROUPS = 10
NUMBERS: dict[str, Any] = {"dtype": np.float64, "ensure_all_finite": "allow-nan"}


def _holds_text(column: pandas.Series) -> bool:
    if column.dtype.kind in "biufc":
        return False
    try:
        column.astype(float)
    except TypeError, ValueError:
        return True
    return False


def read_rows(estimator: Any, x: Any, reset: bool, takes_text: bool) -> tuple[Array, Source]:
    """The rows as numbers, and as they were passed. Among the numbers, text is 0, or NaN where it is missing."""
    if takes_text and isinstance(x, np.ndarray) and x.dtype.kind in "OU" and x.ndim == 2:
        frame = pandas.DataFrame(x)
    elif isinstance(x, pandas.DataFrame):
        frame = x
    else:
        numbers = validate_data(estimator, x, reset=reset, **NUMBERS)
        return numbers, Source(numbers, np.zeros(numbers.shape[1], bool))
    validate_data(estimator, x, reset=reset, skip_check_array=True)
    text = np.zeros(frame.shape[1], bool)
    for position in np.flatnonzero([dtype.kind not in "biuf" for dtype in frame.dtypes]):
        text[position] = _holds_text(frame.iloc[:, position])
    if text.any():
        frame = frame.copy()
        for position in np.flatnonzero(text):
            frame.isetitem(position, np.where(frame.iloc[:, position].isna(), np.nan, 0.0))
    return check_array(frame, input_name="X", estimator=estimator, **NUMBERS), Source(x, text)


def typed_like(classes: Any, y: Array) -> Any:
    """A scene's classes are text, even where its table had numbers or booleans. Here they get the type that y has."""
    if not isinstance(classes[0], str):
        return classes
    kind = pandas.api.types.infer_dtype(y)
    if kind not in ("boolean", "integer", "floating", "mixed-integer-float"):
        return classes
    names = np.asarray(classes)
    if kind == "boolean" and np.isin(names, ["False", "True"]).all():
        return names == "True"
    try:
        return names.astype(float)
    except ValueError:
        raise ClassifuseError(f"y holds numbers, but the classes are names, such as “{names[0]}”.") from None


def encode_classes(column: Array, order: Any) -> tuple[Array, Array]:
    """The classes, sorted unless an order is given, and each row's position among them."""
    codes, found = pandas.factorize(column, sort=True)  # hashing, which is many times faster than sorting
    if (codes < 0).any():
        raise ClassifuseError(f"y has a missing value (NaN) in row {np.argmax(codes < 0)}. Drop such rows first.")
    classes = np.asarray(found, column.dtype)
    if classes.dtype.kind not in "biuU":  # those are classes for certain
        assert_all_finite(classes, input_name="y")
        check_classification_targets(np.resize(classes, 3 * len(classes)))
    if order is None:
        return classes, codes
    order = typed_like(order, classes)
    positions = {value: position for position, value in enumerate(order)}
    if strangers := [value for value in classes.tolist() if value not in positions]:
        raise ClassifuseError(f"y has the class {strangers[0]!r}, which is not one of {list(order)}.")
    ordered = np.array(order, None if classes.dtype.kind == "U" else classes.dtype)
    return ordered, np.array([positions[value] for value in classes.tolist()])[codes]


def encode_groups(groups: Any, data: Data) -> Array:
    check_consistent_length(data.x, groups)
    return np.asarray(np.unique(np.asarray(groups), return_inverse=True)[1])


def unnamed_groups(arguments: tuple[Any, ...], data: Data) -> Any:
    """The third argument of `fit`. Elsewhere in scikit-learn that is the weights, so it must plainly be groups."""
    if len(arguments) > 1:
        raise TypeError("fit takes sample_weight and class_order by name.")
    values = np.asarray(arguments[0])
    if pandas.Series(arguments[0]).dtype.kind in "biuf":  # neither text nor categories
        codes, (cells, cell) = encode_groups(values, data), data.cells
        one_for_each_class = len(np.unique(codes * len(cells) + cell)) == len(cells)
        if (values % 1).any() or one_for_each_class or codes.max() + 1 < FEWEST_UNNAMED_GROUPS:
            raise ClassifuseError("The third argument could be weights or groups. Name it: sample_weight= or groups=.")
    return arguments[0]


def sample_counts(sample_weight: Any, n_rows: int) -> Array:
    """How many samples each row stands for. Whole weights are that already; others are scaled to average 1."""
    weights = np.asarray(sample_weight, float)
    if weights.shape != (n_rows,) or not (np.isfinite(weights) & (weights >= 0)).all():
        raise ClassifuseError(f"sample_weight must be one number, zero or more, for each of the {n_rows} rows.")
    if not weights.any():
        raise ClassifuseError("Every sample weight is zero.")
    return np.asarray(weights / weights[weights > 0].mean()) if (weights % 1).any() else weights


def class_weights(priors: Sequence[Any], classes: Sequence[Array]) -> tuple[ClassWeights, ...]:
    """A `priors` argument for each label, as a specification holds them."""
    if len(priors) != len(classes):
        raise ClassifuseError(f"priors needs one entry for each of the {len(classes)} labels.")
    return tuple(map(_label_weights, priors, classes))


def _label_weights(priors: Any, classes: Array) -> ClassWeights:
    if isinstance(priors, dict):
        priors = [priors.get(value, np.nan) for value in classes.tolist()]
    elif isinstance(priors, str):
        priors = look_up({"observed": None, "equal": np.ones(len(classes))}, priors, "kind of priors")
    return None if priors is None else tuple(checked_priors(priors, len(classes)).tolist())

"""`combine`: the fixed rules, for scores from anywhere."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ...base.arrays import Array
from ...base.errors import ClassifuseError
from ...base.jobs import in_chunks
from ...base.names import listing
from .rules import RULES, fuse


@dataclass(frozen=True)
class Combination:
    """What `combine` returns.

    Attributes
    ----------
    labels : ndarray of shape (n,)
        The position of the chosen class.
    log_proba : ndarray of shape (n, n_classes)
        The rule's scores, clipped at zero and normalised. None exceeds the chosen class's.
    tied : ndarray of shape (n,)
        True where no one class is best.
    """

    labels: Array
    log_proba: Array
    tied: Array


def combine(
    log_scores: ArrayLike,
    rule: str = "product",
    priors: ArrayLike | None = None,
    weights: ArrayLike | None = None,
) -> Combination:
    """Combine the views' opinions by a fixed rule.

    The label is the one that exact arithmetic gives, even where every probability rounds to 0 or 1.
    Where zeros veto every class, the row is flagged as tied and the sum decides.

    Parameters
    ----------
    log_scores : array-like of shape (n_views, n, n_classes)
        Need not be normalised. −inf is an exact zero. A view abstains on a row where all its scores
        are NaN or −inf. Data frames are matched to the first of them by index and column, and the result is
        in that one's order.
    rule : str, default="product"
        "product", "sum", "max", "min", "median", "vote", or a registered rule.
    priors : array-like of shape (n_classes,), optional
        Turns on the prior term of the product and the sum.
    weights : array-like of shape (n_views,) or (n_views, n), optional
        Exponents in the product, and factors in the sum and the vote. A view with weight 0 abstains.

    Returns
    -------
    Combination
        With `labels`, `log_proba` and `tied`.

    Examples
    --------
    >>> combine(np.log([[[0.7, 0.3]], [[0.6, 0.4]]]), priors=[0.8, 0.2]).labels
    array([1])
    """
    apply = RULES.named(rule).apply
    if isinstance(log_scores, list | tuple) and any(map(_is_frame, log_scores)):
        log_scores, priors = _aligned(log_scores, priors)
    scores = np.asarray(log_scores, float)
    if scores.ndim != 3 or not scores.shape[0] or not scores.shape[2]:
        raise ClassifuseError(f"log_scores must have the shape (views, n, classes), not {scores.shape}.")
    n_views, n, n_classes = scores.shape
    shares = None if priors is None else checked_priors(priors, n_classes)
    factors = np.ones(n_views) if weights is None else np.asarray(weights, float)
    if factors.shape not in ((n_views,), (n_views, n)) or not (np.isfinite(factors) & (factors >= 0)).all():
        raise ClassifuseError(f"weights must be one number, zero or more, for each of the {n_views} views.")
    result = Combination(np.empty(n, np.intp), np.empty((n, n_classes)), np.empty(n, bool))

    def work(rows: slice) -> None:
        part = scores[:, rows].transpose(0, 2, 1).copy()
        part_weights = factors[:, None] if factors.ndim == 1 else factors[:, rows]
        top = part.max(axis=1)
        if not np.isfinite(top).all():
            silent = np.isnan(part).all(axis=1) | (top == -np.inf)
            if not (silent | np.isfinite(top)).all():
                raise ClassifuseError("log_scores holds +inf, or NaN for only some of a view's classes.")
            part_weights = part_weights * ~silent
        decision = fuse(apply, part, part_weights, shares, shares)
        result.labels[rows], result.tied[rows] = decision.labels, decision.tied
        result.log_proba[rows] = decision.log_proba.T

    in_chunks(work, n, max(256, 200_000 // (n_views * n_classes)))
    return result


def _is_frame(value: object) -> bool:
    return hasattr(value, "columns") and hasattr(value, "reindex")


def _in_order_of(wanted: Any, labels: Any, what: str) -> Any:
    """The positions among some pandas labels of those that are wanted."""
    if labels.equals(wanted):
        return slice(None)
    if not (labels.is_unique and wanted.is_unique):
        raise ClassifuseError(f"The {what} are not in the same order, and cannot be matched because some repeat.")
    if len(unmatched := wanted.symmetric_difference(labels, sort=False)):
        raise ClassifuseError(f"The {what} do not match: only some have {listing(list(map(repr, unmatched[:6])), 5)}.")
    return labels.get_indexer(wanted)


def _aligned(views: Sequence[Any], priors: Any) -> tuple[list[Any], Any]:
    first, aligned = next(filter(_is_frame, views)), []
    for view in views:
        if _is_frame(view):
            rows = _in_order_of(first.index, view.index, "data frames' rows")
            columns = _in_order_of(first.columns, view.columns, "data frames' columns")
            view = view.to_numpy(float, na_value=np.nan)[rows][:, columns]
        aligned.append(view)
    if hasattr(priors, "reindex") and set(priors.index) == set(first.columns):
        priors = priors.loc[first.columns]
    return aligned, priors


def checked_priors(priors: ArrayLike, n_classes: int) -> Array:
    shares = np.asarray(priors, float)
    if shares.shape != (n_classes,) or not (np.isfinite(shares) & (shares >= 0)).all() or not shares.any():
        raise ClassifuseError(f"priors must be {n_classes} numbers, none negative and not all zero.")
    return np.asarray(shares / shares.sum())

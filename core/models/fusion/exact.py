"""Comparing sums of probabilities that have rounded to 0 and 1."""

import numpy as np

from ...base.arrays import Array
from ...base.logspace import LOWEST, NEGLIGIBLE, log, log_proba_of, log_sum

ROUNDING = 8 * float(np.finfo(np.float64).eps)


def log_odds(scores: Array) -> Array:
    """log(p / (1 − p)) for scores (views, classes, n) whose best in each view is 0.

    Unlike log p, it keeps its digits at both ends.
    """
    best = scores == 0
    others = np.where(best, -np.inf, scores)
    n_best = best.view(np.uint8).sum(axis=1, keepdims=True, dtype=np.min_scalar_type(scores.shape[1])).astype(float)
    rest = log_sum(others, axis=1)[:, None]
    rest_share = np.exp(rest)
    against_best = rest if (n_best == 1).all() else np.where(n_best == 1, rest, log(n_best - 1 + rest_share))
    against_others = np.subtract(rest_share, np.exp(np.maximum(others, NEGLIGIBLE, out=others), out=others), out=others)
    np.maximum(against_others, 0, out=against_others)
    against_others += n_best
    odds = scores - np.log(against_others, out=against_others)
    return np.asarray(np.where(best, -against_best, odds))


def best_sums(odds: Array, weights: Array, offsets: Array, contenders: Array) -> Array:
    """(classes, n) mask of the contenders with the largest offset + Σ weight · p.

    `odds` is (terms, classes, n), `weights` (terms, n) and `offsets` (classes, n). Each p is written as
    0 + ε or 1 − ε. Between two classes the whole parts cancel exactly, and the signed remainders are
    added after scaling by the largest.
    """
    high = odds > 0
    wholes = offsets + np.einsum("rkn,rn->kn", high.astype(float), weights)
    signs = np.where(high, -1.0, 1.0) * weights[:, None]
    sizes = log_proba_of(-np.abs(odds))
    sizes[signs == 0] = -np.inf
    noise = ROUNDING * weights.sum(axis=0)

    best = np.zeros(contenders.shape, bool)
    champion = contenders.argmax(axis=0)
    best[champion, np.arange(len(champion))] = True
    for rival in range(1, len(best)):
        at = np.flatnonzero(contenders[rival] & (champion < rival))
        held = champion[at]
        whole = wholes[rival, at] - wholes[held, at]
        whole[np.abs(whole) <= noise[at]] = 0
        ours, theirs = sizes[:, rival, at], sizes[:, held, at]
        same = (ours == theirs) & (signs[:, rival, at] == signs[:, held, at])
        terms = np.vstack([log(np.abs(whole)), np.where(same, -np.inf, ours), np.where(same, -np.inf, theirs)])
        terms = np.exp(terms - np.maximum(terms.max(axis=0), LOWEST))
        terms *= np.vstack([np.sign(whole), signs[:, rival, at], -signs[:, held, at]])
        lead, error = terms.sum(axis=0), ROUNDING * np.abs(terms).sum(axis=0)
        best[:, at[lead > error]] = False
        best[rival, at[lead >= -error]] = True
        champion[at[lead > error]] = rival
    return best

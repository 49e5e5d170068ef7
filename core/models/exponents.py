"""Learning the exponents of a product of experts.

    log score_k = Σ_i w_i r_ik + b_k + log π_k,    w_i > 0

The r_ik are the experts' log-densities for rows that they were not fitted to, and w and b minimise the log loss
there. That loss is convex and has only R + K unknowns, so Newton's method takes about ten steps.
"""

from dataclasses import dataclass

import numpy as np

from ..base.arrays import Array, fair_sample
from ..base.jobs import checkpoint
from ..base.logspace import NEGLIGIBLE

# Weak priors, in nats, for reports scaled to unit spread. Their sizes were chosen on the first group of tables in
# benchmarks/auto.py.
PULL_TOGETHER = 0.25  # for each expert, of the exponents towards their mean
PULL_DOWN = 0.1  # of the exponents towards 0, which keeps them finite when no row is wrong
PULL_BIASES = 10.0  # towards 0
PRIORS_DOUBT = 10.0  # but along log π by this variance more, since an expert may hold the priors to any power
BARRIER = 0.01  # keeps every exponent above 0, so that even a useless expert still breaks a tie
TAILS = 4  # the prior on the exponents is Student's, since one far class makes the spread say little about them

# An expert's spread counts as at most this many of its typical margins. One that is sure beyond measure on some rows,
# as a Gaussian is of a category that only one class has, would otherwise need an exponent that the prior forbids.
MOST_MARGINS = 5.0
MARGIN_ROWS = 500
LEVEL = 1e-9  # reports that differ by less are equal but for rounding

MOST_STEPS = 100
SETTLED = 1e-9  # a step that promises to gain less than this many nats is not taken


@dataclass(frozen=True, eq=False)
class Exponents:
    exponents: Array  # (experts,)
    biases: Array  # (classes,)
    shares: Array  # (experts,) how much of the product's spread each expert gives, summing to 1
    loss: float = 0.0  # the penalised log loss that they reach, in nats over all the rows


class _Objective:
    """The penalised log loss, as a function of the exponents followed by the biases."""

    def __init__(self, reports: Array, classes: Array, counts: Array) -> None:
        self.reports, self.counts = reports, counts
        self.n_experts, n_classes, n = reports.shape
        self.flat = reports.reshape(self.n_experts, -1)
        totals = np.bincount(classes, counts, n_classes)
        self.log_frequencies = np.log(totals / totals.sum())
        self.observed = np.concatenate([reports[:, classes, np.arange(n)] @ counts, totals])
        unit = np.eye(self.n_experts)
        self.ridge = PULL_TOGETHER * (self.n_experts * unit - 1) + PULL_DOWN * unit
        self.freedom = TAILS + self.n_experts
        skew = self.log_frequencies - self.log_frequencies.mean()
        along = np.outer(skew, skew) / (skew @ skew + 1 / (PULL_BIASES * PRIORS_DOUBT))
        self.bias_ridge = PULL_BIASES * (np.eye(n_classes) - along)

    def at(self, point: Array) -> tuple[float, Array]:
        """The value, and the probabilities (classes, n)."""
        exponents, biases = point[: self.n_experts], point[self.n_experts :]
        scores = (exponents @ self.flat).reshape(len(biases), -1)
        scores += (biases + self.log_frequencies)[:, None]
        top = scores.max(axis=0)
        scores -= top
        shares = np.exp(np.maximum(scores, NEGLIGIBLE, out=scores), out=scores)
        totals = shares.sum(axis=0)
        shares /= totals
        loss = (np.log(totals) + top) @ self.counts - self.observed @ point
        loss += self.freedom / 2 * np.log1p(exponents @ self.ridge @ exponents / self.freedom)
        loss += biases @ self.bias_ridge @ biases / 2 - BARRIER * np.log(exponents).sum()
        return float(loss), shares

    def derivatives(self, point: Array, shares: Array) -> tuple[Array, Array]:
        """The gradient, and a positive-definite Hessian that leaves out the barrier."""
        size = self.n_experts
        exponents, biases = point[:size], point[size:]
        root = np.sqrt(shares * self.counts)
        weighted = self.reports * root
        expected = np.vstack([np.einsum("rkn,kn->rn", self.reports, shares), shares])
        gradient = expected @ self.counts - self.observed
        expected *= np.sqrt(self.counts)
        hessian = -(expected @ expected.T)

        flat, across = weighted.reshape(size, -1), np.einsum("rkn,kn->rk", weighted, root)
        ridge = self.ridge / (1 + exponents @ self.ridge @ exponents / self.freedom)
        hessian[:size, :size] += flat @ flat.T + ridge
        hessian[:size, size:] += across
        hessian[size:, :size] += across.T
        hessian[size:, size:] += np.diag(shares @ self.counts) + self.bias_ridge
        gradient += np.concatenate([ridge @ exponents - BARRIER / exponents, self.bias_ridge @ biases])
        return gradient, hessian


def _minimise(objective: _Objective) -> tuple[Array, float]:
    """Newton's method with an interior point. The `pressure` on each exponent is its bound's multiplier."""
    size = objective.n_experts
    point = np.concatenate([np.full(size, 1 / size), np.zeros(len(objective.log_frequencies))])
    pressure = np.ones(size)
    loss, shares = objective.at(point)
    for _ in range(MOST_STEPS):
        checkpoint()
        exponents = point[:size]
        gradient, hessian = objective.derivatives(point, shares)
        hessian[np.arange(size), np.arange(size)] += pressure / exponents
        step = np.linalg.solve(hessian, -gradient)
        if -gradient @ step < SETTLED * (1 + abs(loss)):
            break
        for length in 0.5 ** np.arange(40):
            trial = point + length * step
            trial[:size] = np.maximum(trial[:size], 0.01 * exponents)
            trial_loss, trial_shares = objective.at(trial)
            if trial_loss < loss:
                break
        else:
            break
        pressure = np.max([(BARRIER - pressure * step[:size]) / exponents, 0.01 * pressure, BARRIER / trial[:size]], 0)
        point, loss, shares = trial, trial_loss, trial_shares
    return point, loss


def _typical_margins(reports: Array) -> Array:
    """For each expert, the median lead of its best class over the next, where it has one. Else infinity."""
    ranked = np.sort(reports[:, :, fair_sample(reports.shape[2], MARGIN_ROWS)], axis=1)
    leads = [own[own > LEVEL] for own in ranked[:, -1] - ranked[:, -2]]
    return np.array([np.sort(own)[len(own) // 2] if len(own) else np.inf for own in leads])


def learn_exponents(reports: Array, classes: Array, counts: Array | None = None) -> Exponents:
    """From finite reports (experts, classes, n) and the rows' classes. An absent expert reports 0 for every class.

    Multiplying one expert's reports by a factor divides its exponent by that factor, and changes nothing else.
    """
    n_experts, n_classes, n = reports.shape
    seen = np.bincount(classes, minlength=n_classes) > 0
    biases = np.zeros(n_classes)
    if seen.sum() < 2:  # nothing to learn from, so the experts are averaged
        return Exponents(np.full(n_experts, 1 / n_experts), biases, np.full(n_experts, 1 / n_experts))

    scaled = np.ascontiguousarray(reports[:, seen])
    scaled -= scaled.mean(axis=1, keepdims=True)
    spreads = np.sqrt(np.einsum("rkn,rkn->r", scaled, scaled) / scaled[0].size)
    spreads = np.minimum(spreads, MOST_MARGINS * _typical_margins(scaled))
    spreads[spreads < LEVEL] = np.inf  # an expert that never tells the classes apart
    scaled /= spreads[:, None, None]
    point, loss = _minimise(
        _Objective(scaled, (np.cumsum(seen) - 1)[classes], np.ones(n) if counts is None else counts)
    )
    biases[seen] = point[n_experts:]
    parts = point[:n_experts] * (spreads < np.inf)
    return Exponents(parts / spreads, biases, parts / max(parts.sum(), 1e-300), loss)

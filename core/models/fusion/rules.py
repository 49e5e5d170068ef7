"""The six fixed rules. Each returns a mask of the best classes, and how to work out their log scores."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...base.arrays import Array
from ...base.logspace import LOWEST, log, log_proba_of, log_sum, normalise, softmax
from ...base.registry import Registry
from ..model import Decision, first_of, pick
from .exact import ROUNDING, best_sums, log_odds


@dataclass(frozen=True)
class Opinions:
    scores: Array  # (views, classes, n); each view's best is 0, and an abstaining view is 0 throughout
    weights: Array  # (views, n), or (views, 1) when they are the same at every point
    priors: Array | None  # (classes,)

    def at(self, points: Array) -> Opinions:
        weights = self.weights if self.weights.shape[1] == 1 else self.weights[:, points]
        return Opinions(self.scores[:, :, points], weights, self.priors)

    def weighted(self, values: Array) -> Array:
        """(classes, n): Σ over the views of weight · value."""
        if (self.weights == 1).all():
            return np.asarray(values.sum(axis=0))
        return np.asarray((values * self.weights[:, None]).sum(axis=0))

    @cached_property
    def prior_power(self) -> Array:
        return np.asarray(1 - self.weights.sum(axis=0))

    def each_point(self, values: Array) -> Array:
        return np.broadcast_to(values, (len(values), self.scores.shape[2]))


@dataclass(frozen=True)
class Outcome:
    best: Array  # (classes, n) mask
    log_scores: Callable[[], Array]
    tied: Array | bool = False  # ties that the rule has already broken


def _log_product(opinions: Opinions) -> Array:
    total = opinions.weighted(opinions.scores)
    if opinions.priors is not None and np.ptp(opinions.priors):  # equal ones change nothing
        possible = opinions.priors > 0
        term = log(np.where(possible, opinions.priors, opinions.priors.max()))[:, None] * opinions.prior_power
        term -= term.max(axis=0)
        term[~possible] = -np.inf
        total += term
    return total


def _best_logs(total: Array, top: Array, terms: int) -> Array:
    # Every term is at most 0, so nothing cancels and the rounding error is relative.
    return np.asarray(total >= top * (1 + ROUNDING * terms))


def _or_sum(opinions: Opinions, outcome: Outcome, vetoed: Array) -> Outcome:
    """Where exact zeros veto every class, flag a tie and let the sum decide."""
    if not np.count_nonzero(vetoed):
        return outcome
    fallback = sum_rule(opinions.at(vetoed))
    outcome.best[:, vetoed] = fallback.best

    def log_scores() -> Array:
        scores = outcome.log_scores().copy()
        scores[:, vetoed] = fallback.log_scores()
        return scores

    return Outcome(outcome.best, log_scores, vetoed)


def product_rule(opinions: Opinions) -> Outcome:
    total = _log_product(opinions)
    top = total.max(axis=0)
    return _or_sum(opinions, Outcome(_best_logs(total, top, len(opinions.scores)), lambda: total), top == -np.inf)


def sum_rule(opinions: Opinions) -> Outcome:
    offsets = np.zeros((opinions.scores.shape[1], 1))
    if opinions.priors is not None:
        offsets = np.where(opinions.priors[:, None] > 0, opinions.priors[:, None] * opinions.prior_power, -np.inf)
    total = opinions.weighted(softmax(opinions.scores, axis=1)) + offsets
    best = total >= total.max(axis=0) - 1e-11 * opinions.weights.sum(axis=0)
    close = np.flatnonzero(first_of(best)[1])
    if len(close):
        few = opinions.at(close)
        offsets = opinions.each_point(offsets)[:, close]
        best[:, close] = best_sums(log_odds(few.scores), few.each_point(few.weights), offsets, best[:, close])

    def log_scores() -> Array:
        if opinions.priors is None:
            return log_sum(normalise(opinions.scores, axis=1) + log(opinions.weights)[:, None])
        return log(np.where(best, np.maximum(total, 1e-300), np.maximum(total, 0)))

    return Outcome(best, log_scores)


def _extreme(opinions: Opinions, reduce: np.ufunc, neutral: float) -> Outcome:
    odds = log_odds(opinions.scores)
    if not opinions.weights.all():
        odds = np.where(opinions.weights[:, None] > 0, odds, neutral)
    chosen = reduce.reduce(odds, axis=0)
    top = chosen.max(axis=0)
    best = chosen >= top * (1 - ROUNDING * np.sign(top))
    return _or_sum(opinions, Outcome(best, lambda: log_proba_of(chosen)), top == -np.inf)


def max_rule(opinions: Opinions) -> Outcome:
    return _extreme(opinions, np.maximum, -np.inf)


def min_rule(opinions: Opinions) -> Outcome:
    return _extreme(opinions, np.minimum, np.inf)


def median_rule(opinions: Opinions) -> Outcome:
    speaking = opinions.weights > 0
    odds = log_odds(opinions.scores)
    if len(odds) > 2 or not speaking.all():
        odds = np.sort(np.where(speaking[:, None], odds, np.inf), axis=0)  # abstainers sort last
    count = speaking.sum(axis=0)
    places = np.stack([(count - 1) // 2, count // 2])
    middle = odds[places[:, 0]] if len(count) == 1 else np.take_along_axis(odds, places[:, None], axis=0)
    total = log_sum(log_proba_of(middle))
    top = total.max(axis=0)
    best = total >= top - 1e-11 * (1 + np.abs(top))
    close = np.flatnonzero(first_of(best)[1])
    if len(close):
        few = best[:, close]
        best[:, close] = best_sums(middle[:, :, close], np.ones((2, len(close))), np.zeros(few.shape), few)
    return _or_sum(opinions, Outcome(best, lambda: total), top == -np.inf)


def vote_rule(opinions: Opinions) -> Outcome:
    winners = opinions.scores == 0
    ballots = winners.astype(float)
    ballots /= ballots.sum(axis=1, keepdims=True)  # a torn view splits its vote
    votes = opinions.weighted(ballots)
    best = votes >= votes.max(axis=0) * (1 - 1e-12)
    tied = first_of(best)[1]
    if tied.any():
        product = np.where(best, np.maximum(_log_product(opinions), LOWEST / 2), -np.inf)
        best &= _best_logs(product, product.max(axis=0), len(winners))
    return Outcome(best, lambda: log(votes), tied)


@dataclass(frozen=True)
class Rule:
    name: str
    apply: Callable[[Opinions], Outcome]
    # If it has one: from the priors and the views' total weight, the term's title and values for a worked decision.
    prior_term: Callable[[Array, float], tuple[str, Array] | None] | None = None


def _product_prior_term(priors: Array, total_weight: float) -> tuple[str, Array] | None:
    possible = priors > 0
    if total_weight == 1 or np.allclose(priors[possible], priors.max()):
        return None  # it changes nothing
    powers = np.where(possible, (1 - total_weight) * np.log(np.where(possible, priors, 1)), -np.inf)
    return "The prior term πₖ¹⁻ᴿ, scaled to sum to 1", softmax(powers)


def _sum_prior_term(priors: Array, total_weight: float) -> tuple[str, Array]:
    return "The prior term (1 − R) πₖ", (1 - total_weight) * priors + 0


RULES = Registry(
    "rule",
    (
        Rule("product", product_rule, _product_prior_term),
        Rule("sum", sum_rule, _sum_prior_term),
        Rule("max", max_rule),
        Rule("min", min_rule),
        Rule("median", median_rule),
        Rule("vote", vote_rule),
    ),
)


def fuse(
    rule: Callable[[Opinions], Outcome], scores: Array, weights: Array, priors: Array | None, fallback: Array | None
) -> Decision:
    """Apply a rule to log scores (views, classes, n), which it overwrites.

    `weights` is (views, 1) or (views, n). `priors` turns the prior term on. Where every view abstains, the
    probabilities are the `fallback`, or equal.
    """
    if not weights.all():
        np.copyto(scores, 0.0, where=weights[:, None] == 0)
        silent = ~weights.any(axis=0)
        if silent.any():
            weights = np.vstack([weights[:1] + silent, weights[1:]])
            np.copyto(scores[0], 0.0 if fallback is None else log(fallback)[:, None], where=silent)
    scores -= scores.max(axis=1, keepdims=True)
    outcome = rule(Opinions(scores, weights, priors))
    labels, several = first_of(outcome.best)

    def log_proba() -> Array:
        result = normalise(outcome.log_scores())
        return np.asarray(np.minimum(result, pick(result, labels)))

    return Decision(labels, several | outcome.tied, log_proba, outcome.log_scores)

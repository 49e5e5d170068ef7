"""Complementary discriminant analysis as a fitted model, for two or more labels."""

import dataclasses
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, partial
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from ...base.arrays import Array
from ...base.limits import CHAIN_STATES
from ...base.logspace import log, log_sum, log_sum_by, normalise
from ..classifiers.base import FittedClassifier
from ..classifiers.gaussian import Linear, LinearStack
from ..model import Decision, Exchange, Expert, Model, WorkedStep, leader, read_joint
from ..query import Query
from ..specification import Choice, Specification
from ..training import TrainingSet
from .equilibrium import solve
from .experts import HintedExpert, connected_groups, fit_experts, hints_of
from .leading import LeadingEquilibrium
from .rounds import after_rounds, blank_guess, trading
from .stationary import PLAIN, Numbers, at_points, stationary

LEAST_ROUNDS_SHOWN = 10
MANY_CLASSES = 12  # with fewer, little underflows


def _stacked(experts: Sequence[HintedExpert]) -> LinearStack | None:
    linear = [expert.fitted for expert in experts if isinstance(expert.fitted, Linear) and expert.hint is None]
    return LinearStack(linear) if len(linear) == len(experts) else None


class Chain:
    """The experts for one connected group of cells."""

    def __init__(self, training: TrainingSet, classifiers: Sequence[Choice], kind: str, beta: float) -> None:
        data = training.data
        self.cells, self.sizes, self.beta = data.cells[0], data.sizes, beta
        labels = range(len(data.sizes))
        self.experts = [fit_experts(training, label, classifiers[label], kind) for label in labels]
        self.stacks = list(map(_stacked, self.experts))
        self.classes = [np.flatnonzero(np.bincount(column)) for column in self.cells.T]
        self.slots = [classes.searchsorted(column) for classes, column in zip(self.classes, self.cells.T)]
        self.hints = [hints_of(self.cells, data.sizes, label) for label in labels]

    def opinions(self, query: Query, label: int) -> Array:
        """(hints, classes of this group, n) relaxed log scores."""
        stack = self.stacks[label]
        scores = stack.posteriors(query) if stack else np.stack([expert(query) for expert in self.experts[label]])
        if len(self.classes[label]) < self.sizes[label]:
            scores = scores.take(self.classes[label], axis=1)
        if self.beta != 1:
            scores *= self.beta
        return scores


class Solved(NamedTuple):
    marginals: list[Array]  # each label's, over the group's classes
    joint: Array | None  # if it came for free
    unique: Array


@dataclass(frozen=True, eq=False)
class Solution:
    """One chain at n points. Everything is in logarithms.

    Pick a label at random and redraw it given the others. With two labels, the stationary distribution
    of that chain is the mean of f·q and g·p, so the paper's smaller chain gives it.
    """

    chain: Chain
    query: Query
    rounds: int = 0  # stop after so many, from a blank guess; 0 for the equilibrium

    @cached_property
    def opinions(self) -> list[Array]:
        return [self.chain.opinions(self.query, label) for label in range(len(self.chain.sizes))]

    @cached_property
    def solved(self) -> Solved:
        unique = np.ones(self.query.n, bool)
        if len(self.opinions) == 2 and self.rounds:
            guess = after_rounds(trading(*self.opinions), self.rounds)
            return Solved(np.split(guess, [len(self.opinions[1])]), None, unique)
        if len(self.opinions) == 2:
            log_p, log_q, unique = solve(*self.opinions)
            return Solved([log_p, log_q], None, unique)
        if self.rounds:
            joint = after_rounds(self._guesses, self.rounds)
        else:
            joint, unique = stationary(self._redraws)
        pairs = zip(self.chain.slots, self.chain.classes)
        return Solved([log_sum_by(joint, slots, len(classes)) for slots, classes in pairs], joint, unique)

    def _tables(self, numbers: Numbers, points: Any) -> list[Array]:
        return [numbers.rows(at_points(opinion, points)) for opinion in self.opinions]

    def _redraws(self, numbers: Numbers, points: Any) -> tuple[Array, None]:
        return self._moves(numbers, self._tables(numbers, points)), None

    def _moves(self, numbers: Numbers, tables: list[Array]) -> Array:
        size = len(self.chain.cells)
        moves = np.full((size, size, tables[0].shape[2]), numbers.zero)
        for table, hints, slots in zip(tables, self.chain.hints, self.chain.slots):
            start, end = np.nonzero(hints[:, None] == hints)
            moves[start, end] = table[hints[end], slots[end]]  # the elimination never reads the diagonal
        return moves

    def _guesses(self, numbers: Numbers, points: Any) -> Iterator[Array]:
        """The joint, as each round redraws a label picked at random."""
        tables = self._tables(numbers, points)
        moves, cells = self._moves(numbers, tables), np.arange(len(self.chain.cells))
        staying = [table[hints, slots] for table, hints, slots in zip(tables, self.chain.hints, self.chain.slots)]
        moves[cells, cells] = numbers.total(np.stack(staying))
        numbers.multiply(moves, numbers.of(1 / len(tables)), out=moves)
        joint = blank_guess(len(cells), moves.shape[2], numbers)
        while True:
            yield joint
            joint = numbers.step(joint, moves)

    @cached_property
    def implied(self) -> Array:
        """(labels, cells, n): the joint that each label's experts imply. With two labels, f·q and g·p."""
        marginals, joint, _ = self.solved
        joints = []
        for label, (hints, slots) in enumerate(zip(self.chain.hints, self.chain.slots)):
            given = marginals[1 - label] if joint is None else log_sum_by(joint, hints, hints.max() + 1)
            joints.append(normalise(self.opinions[label], axis=1)[hints, slots] + given[hints])
        return np.stack(joints)

    @property
    def joint(self) -> Array:
        if (joint := self.solved.joint) is not None:
            return joint
        return np.asarray(log_sum(self.implied) - np.log(len(self.implied)))

    @property
    def inconsistency(self) -> Array:
        """The largest total-variation distance between two of the implied joints."""
        joints = np.exp(self.implied)
        gaps = [np.abs(a - b).sum(axis=0) / 2 for index, a in enumerate(joints) for b in joints[:index]]
        return np.asarray(np.max(gaps, axis=0))


class Complementary(Model):
    """Solves within each connected group of cells, and weights the groups by a classifier of their own."""

    def __init__(self, training: TrainingSet, specification: Specification, by_pair: bool) -> None:
        if training.data.prior_factors is not None:
            training = training.subset("possible", training.data.prior_factors > 0)
        data, params = training.data, specification.method.params
        classifiers = specification.label_classifiers or [specification.classifier] * len(data.sizes)
        self.sizes, self.by_pair, self.rounds = data.sizes, by_pair, params.get("rounds", 0)
        cells, position = data.cells
        cell_groups = connected_groups(cells, data.sizes)
        group = cell_groups[position]
        n_groups = int(group.max()) + 1
        if len(data.sizes) > 2:
            CHAIN_STATES.check(int(np.bincount(cell_groups).max()))
        self.gate: FittedClassifier | None = None
        parts = [training]
        if n_groups > 1:
            parts = [training.subset(number, group == number) for number in range(n_groups)]
            by_group = TrainingSet(data.relabelled(group, n_groups), training.cache.within("gate"))
            self.gate = by_group.fit_label(0, specification.classifier)
        self.chains = [Chain(part, classifiers, params["experts"], params["beta"]) for part in parts]
        self.cells = np.vstack([chain.cells for chain in self.chains])

    def classifiers(self) -> list[FittedClassifier]:
        fitted = [expert.fitted for chain in self.chains for experts in chain.experts for expert in experts]
        return list(dict.fromkeys([*fitted, self.gate] if self.gate else fitted))  # hint experts share one

    def _solve(self, query: Query, rounds: int = 0) -> tuple[list[Solution], Array]:
        shares = np.zeros((1, 1)) if self.gate is None else normalise(self.gate.posterior(query))
        return [Solution(chain, query, rounds) for chain in self.chains], shares

    def decide(self, query: Query) -> list[Decision]:
        if (
            len(self.sizes) == 2
            and self.gate is None
            and not self.rounds
            and min(map(len, self.chains[0].classes)) >= MANY_CLASSES
        ):
            return self._decide_by_leaders(query)
        return self._decide_exactly(query)

    def _decide_by_leaders(self, query: Query) -> list[Decision]:
        """The same decisions, sooner. The small probabilities are worked out only if they are asked for."""
        chain = self.chains[0]
        found = LeadingEquilibrium(chain.opinions(query, 0), chain.opinions(query, 1))
        marginals = [np.zeros((size, query.n)) for size in self.sizes]
        marginals[0][chain.classes[0]], marginals[1][chain.classes[1]] = found.p, found.q
        if self.by_pair:
            quick = read_joint(np.log(found.joint(*chain.slots)), self.cells, self.sizes, by_pair=True)
        else:
            quick = [Decision.of(log(marginal)) for marginal in marginals]
        unsure = np.flatnonzero(~found.sure)
        mended = self._decide_exactly(query.at(unsure)) if len(unsure) else []
        for decision, marginal, exact in zip(quick, marginals, mended):
            decision.labels[unsure], decision.tied[unsure] = exact.labels, exact.tied
            marginal[:, unsure] = np.exp(exact.log_proba)
        whole = cache(partial(self._decide_exactly, query))

        def log_proba(label: int) -> Array:
            return whole()[label].log_proba

        return [
            Decision(decision.labels, decision.tied, partial(log_proba, label), partial(log, marginal))
            for label, (decision, marginal) in enumerate(zip(quick, marginals))
        ]

    def _decide_exactly(self, query: Query) -> list[Decision]:
        solutions, shares = self._solve(query, self.rounds)
        torn = ~solutions[0].solved.unique
        if self.gate is not None:
            torn = ~np.stack([part.solved.unique for part in solutions])[shares.argmax(axis=0), np.arange(query.n)]
        if self.by_pair or (self.gate is not None and len(self.sizes) > 2):
            joint = np.vstack([part.joint + share for part, share in zip(solutions, shares)])
            decisions = read_joint(joint, self.cells, self.sizes, self.by_pair)
        else:
            decisions = [self._marginal(solutions, shares, label) for label in range(len(self.sizes))]
        if not torn.any():
            return decisions
        return [dataclasses.replace(decision, tied=decision.tied | torn) for decision in decisions]

    def _marginal(self, solutions: list[Solution], shares: Array, label: int) -> Decision:
        marginal = solutions[0].solved.marginals[label]
        if len(marginal) < self.sizes[label]:  # with two labels, no two groups share a class
            marginal = np.full((self.sizes[label], marginal.shape[1]), -np.inf)
            for part, share in zip(solutions, shares):
                marginal[part.chain.classes[label]] = part.solved.marginals[label] + share
        return Decision(*leader(marginal), lambda: marginal)

    def inconsistency(self, query: Query) -> Array:
        solutions, shares = self._solve(query)
        return np.asarray(sum(part.inconsistency * np.exp(share) for part, share in zip(solutions, shares)))

    def experts(self, label: int) -> list[Expert]:
        return [expert for chain in self.chains for expert in chain.experts[label]]

    def hint_classes(self, label: int) -> list[int]:
        if len(self.sizes) > 2:
            return []
        return [int(position) for chain in self.chains for position in chain.classes[1 - label]]

    def _log_matrix(self, query: Query, label: int) -> Array:
        """P or Q at the first point, as in the paper's equations (7) and (8): a column for each hint."""
        matrix = np.full((self.sizes[label], self.sizes[1 - label]), -np.inf)
        for chain in self.chains:
            where = np.ix_(chain.classes[label], chain.classes[1 - label])
            matrix[where] = normalise(chain.opinions(query, label), axis=1)[:, :, 0].T
        return matrix

    def steps(self, query: Query) -> list[WorkedStep]:
        if len(self.sizes) > 2:
            return []
        titles = ("P: {0} (rows), given each {1}", "Q: {1} (rows), given each {0}")
        return [WorkedStep.of_logs(title, 1 - n, self._log_matrix(query, n), n) for n, title in enumerate(titles)]

    def exchange(self, query: Query) -> Exchange | None:
        if len(self.sizes) > 2:
            return None
        solutions, shares = self._solve(query)
        count = max(self.rounds, LEAST_ROUNDS_SHOWN) + 1
        guesses = [np.zeros((count + 1, size)) for size in self.sizes]
        for part, share in zip(solutions, np.exp(shares[:, 0])):
            history = list(islice(trading(*part.opinions)(PLAIN, slice(1)), count))
            history.append(np.exp(np.concatenate(part.solved.marginals)[:, :1]))
            by_label = np.split(np.hstack(history).T, [len(part.chain.classes[0])], axis=1)
            for guess, classes, own in zip(guesses, part.chain.classes, by_label):
                guess[:, classes] = share * own
        return Exchange([np.exp(self._log_matrix(query, label)) for label in (0, 1)], guesses, self.rounds)

"""Running methods on one protocol's splits, and comparing them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from ..base.arrays import Array
from ..base.jobs import checkpoint
from ..scene.sampling import held_out_mask, samples
from ..scene.scene import Scene
from .engine import SplitScore, run_all, score_split
from .held_out import Entry
from .intervals import Difference, RowSampling, instability, split_margin
from .metric import Metric, choose_metric, tested_rows
from .protocol import Protocol, Split, make_split
from .tally import Tally

RETESTED_ROWS = 500  # at most, to see how far the answers depend on the rows that a method was fitted to


@dataclass
class Record:
    """What one method did over the splits."""

    tally: Tally | None = None
    problem: str | None = None
    by_draw: list[float] = field(default_factory=list)  # for fresh draws: the score in each
    by_row: Array | None = None  # for a table: (n_labels, samples) each one's merit, summed over the repeats
    on_training: list[tuple[Array, Array]] = field(default_factory=list)  # some training rows of a fold, and its merits


Outcome = tuple[Array | None, list[SplitScore | str]]  # the rows, and each entry's score on them


def _one_split(
    scene: Scene, protocol: Protocol, metric: Metric, entries: Sequence[Entry], index: int
) -> tuple[Outcome, Outcome | None]:
    """On the test rows; and, in the first round of folds, on some of the training rows."""
    split = make_split(scene, protocol, index)
    on_test = split.rows, score_split(entries, split, metric)
    if protocol.kind != "folds" or index >= protocol.folds:
        return on_test, None
    assert split.rows is not None
    trained_on = np.delete(np.arange(scene.n_samples), split.rows)
    rows = np.random.RandomState(index).permutation(trained_on)[: min(RETESTED_ROWS // protocol.folds, len(split.rows))]
    own = Split(split.training, samples(scene).take(rows), split.training.cache.within("some training rows"), rows)
    return on_test, (rows, score_split(entries, own, metric))


class Study:
    def __init__(self, scene: Scene, protocol: Protocol, n_jobs: int | None, metric: str = "auto") -> None:
        self.metric, self.scene = choose_metric(scene, metric)  # that scene has the priors for the metric
        self.protocol, self.n_jobs = protocol, n_jobs
        self.tested = held_out_mask(scene)
        self.sampling = None if protocol.kind == "draws" else RowSampling(tested_rows(scene), self.metric, protocol)

    def score(self, record: Record) -> float:
        assert record.tally
        return self.metric.of(record.tally)

    def run(self, entries: Sequence[Entry], stage: str) -> list[Record]:
        records, total = [Record() for _ in entries], self.protocol.n_splits
        checkpoint(stage)
        task = partial(_one_split, self.scene, self.protocol, self.metric, entries)
        for done, ((rows, scores), on_training) in enumerate(run_all(task, range(total), self.n_jobs), 1):
            checkpoint(stage, done / total)
            for record, found in zip(records, scores):
                self._add(record, rows, found)
            if on_training:
                self._add_training(records, *on_training)
        return records

    def _add(self, record: Record, rows: Array | None, found: SplitScore | str) -> None:
        if isinstance(found, str):
            record.problem = found
            return
        record.tally = record.tally + found.tally if record.tally else found.tally
        if rows is None:
            record.by_draw.append(self.metric.of(found.tally))
            return
        if record.by_row is None:
            shape = (len(self.scene.labels), self.scene.n_samples)
            counter = np.min_scalar_type(self.protocol.repeats)
            record.by_row = np.zeros(shape, counter if self.metric.counts_hits else np.float32)
        record.by_row[:, rows] += found.merits

    def _add_training(self, records: list[Record], rows: Array | None, scores: list[SplitScore | str]) -> None:
        assert rows is not None
        for record, found in zip(records, scores):
            if isinstance(found, str):
                record.problem = found
            else:
                record.on_training.append((rows, found.merits))

    def difference(self, one: Record, other: Record, comparisons: int = 1) -> Difference:
        """One minus the other. `comparisons` is how many such differences the conclusion is picked from."""
        if self.sampling is None:
            margin = split_margin(np.subtract(one.by_draw, other.by_draw), self.protocol, comparisons)
        else:
            assert one.by_row is not None and other.by_row is not None
            gains = np.subtract(one.by_row, other.by_row, dtype=float) / self.protocol.repeats
            if self.tested is not None:
                margin = self.sampling.margin(gains[:, self.tested], comparisons)
            else:
                rows = np.concatenate([rows for rows, _ in one.on_training])
                merits = [np.hstack([merits for _, merits in record.on_training]) for record in (one, other)]
                unsteady = instability(gains[:, rows], np.subtract(*merits, dtype=float))
                margin = self.sampling.margin(gains, comparisons, unsteady)
        return Difference(self.score(one) - self.score(other), min(self.metric.widest, margin))

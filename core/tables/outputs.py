"""Recognising the columns that hold a model's saved outputs, by their names and by how they follow the label."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ..base.arrays import Array, fair_sample
from ..base.errors import ClassifuseError
from ..models.classifiers.catalogue import classifier_choice
from ..models.classifiers.class_columns import class_named_by, named_sets, words_of
from ..models.classifiers.gaussian import Gaussian
from ..models.classifiers.given import scale_of, sum_to_one
from ..models.data import Data
from ..models.query import Query
from ..models.specification import Choice
from .column import Column
from .table import Table

JUDGED_ROWS = 4_000
NEAR_LEAD = 0.8  # a model may not tell two classes apart at all, as with a rotated 6 and 9
SLACK = 0.1  # how much accuracy real logits may gain from a classifier fitted to them
_SAYS_SO = re.compile(r"\b(prob(s|a|as|ability|abilities)?|logits?|log ?(p|probs?|proba|odds)|softmax)\b")
_HINTS = re.compile(r"\b(p|preds?|scores?|out|outputs?|votes?|model)\b")


@dataclass(frozen=True)
class SavedOutputs:
    columns: tuple[int, ...]  # in the order of the classes
    classifier: Choice
    meaning: str


def holds_votes(table: Table, column: Column, classes: Sequence[str]) -> bool:
    """Whether a column of a model's own file holds its best class for each row. Even numbers are then names."""
    if column.file not in table.files[1:] or not column.discrete:
        return False
    if not column.numeric:
        return not set(classes).isdisjoint(column.classes[1])
    return table.file_widths[column.file] == 1 and set(classes).issuperset(column.classes[1])


class OutputFinder:
    """Judges a table's columns against one label."""

    def __init__(self, table: Table, classes: Array, names: Sequence[str], features: Sequence[int]) -> None:
        self.table, self.names = table, names
        numeric = [index for index in features if table.columns[index].numeric]
        self.features = [index for index in numeric if not holds_votes(table, table.columns[index], names)]
        labelled = np.flatnonzero(classes >= 0)
        self.rows = labelled[fair_sample(len(labelled), JUDGED_ROWS)]
        self.classes = classes[self.rows]

    def _values(self, columns: Sequence[int]) -> tuple[Array, Array]:
        """The rows that have all these columns, and their classes."""
        try:
            values = [self.table.columns[i].numbers(self.table.rows, self.rows, logarithms=True) for i in columns]
        except ClassifuseError:  # the import will name the first bad cell
            return np.empty((0, len(columns))), self.classes[:0]
        x = np.column_stack(values)
        complete = ~np.isnan(x).any(axis=1)
        return x[complete], self.classes[complete]

    def _wording(self, columns: Sequence[int]) -> str:
        first = self.table.columns[columns[0]]
        return " ".join(words_of(f"{first.file} {first.name}"))

    def sets(self) -> dict[str, list[int]]:
        """Sets of columns that could be one model's, by a name for each: named after the classes, or numbered."""
        found, headings = {}, [self.table.names[index] for index in self.features]
        for (before, after), members in named_sets(headings, self.names).items():
            name = _without_words(headings[members[0]], len(before), len(after))
            found[name] = [self.features[member] for member in members]
        numbered = defaultdict(list)
        for index, heading in zip(self.features, headings):
            if match := re.fullmatch(r"(.*?)[_.\- ]?\d+", heading):
                numbered[match[1]].append(index)
        for prefix, members in numbered.items():
            if len(members) == len(self.names):
                found.setdefault(prefix or "outputs", members)
            elif set(found.get(prefix, ())) < set(members) and not self.table.files:  # such as pixel_0 to pixel_63
                found.pop(prefix, None)
        return found

    def several_columns(self, columns: Sequence[int]) -> SavedOutputs | None:
        """If these columns are a model's outputs, one for each class."""
        if len(columns) != len(self.names) or not set(columns) <= set(self.features):
            return None
        named = list(named_sets([self.table.names[index] for index in columns], self.names).values())
        columns = [columns[position] for position in named[0]] if named else columns
        x, classes = self._values(columns)
        if not len(x):
            return None
        scale, wording = scale_of(x), self._wording(columns)
        normalised = sum_to_one(x) or sum_to_one(x / 100) or scale == "log-probabilities"
        if named and (normalised or _SAYS_SO.search(wording)):
            convincing = True
        elif normalised or _SAYS_SO.search(wording):
            convincing = self._each_leads_in_its_class(x, classes)
        else:
            convincing = self._is_labelled(columns, bool(named), x) and self._needs_no_fitting(x, classes)
        if not convincing:
            return None
        meaning = scale if named else f"{scale}, with the classes in sorted order"
        return SavedOutputs(tuple(columns), classifier_choice("given", scale=scale), meaning)

    def _is_labelled(self, columns: Sequence[int], named: bool, x: Array) -> bool:
        """Whether anything but their values sets these columns apart from measurements."""
        by_words = named and any(len(name) > 1 and not name.lstrip("+-").isdigit() for name in self.names)
        if by_words or _HINTS.search(self._wording(columns)):
            return True
        numbered = named or all(self.table.names[index][-1:].isdigit() for index in columns)
        opposed = len(columns) > 2 or (len(columns) == 2 and x.std(axis=0).all() and np.corrcoef(x.T)[0, 1] < -0.9)
        return bool(numbered and opposed and len(columns) < len(self.features))

    def _each_leads_in_its_class(self, x: Array, classes: Array) -> bool:
        counts = np.bincount(classes, minlength=len(self.names))
        present = np.flatnonzero(counts)
        means = np.stack([x[classes == slot].mean(axis=0) for slot in present])
        means = (means - means.mean(axis=1, keepdims=True))[:, present]
        means -= means.mean(axis=0)
        leads = means.diagonal() > NEAR_LEAD * means.max(axis=0)
        return bool(leads[counts[present] >= min(5, int(counts.max()))].all())

    def _needs_no_fitting(self, x: Array, classes: Array) -> bool:
        """Whether the largest value is about as often right as a discriminant fitted to them."""
        half = len(x) // 2
        if not half or not self._each_leads_in_its_class(x, classes):
            return False
        fitted = Gaussian().fit(Data(x[:half], classes[:half, None], (len(self.names),)))
        refitted = (fitted.posterior(Query(x[half:].T)).argmax(axis=0) == classes[half:]).mean()
        return bool((x[half:].argmax(axis=1) == classes[half:]).mean() >= refitted - SLACK)

    def lone_columns(self, views: Mapping[str, Sequence[int]]) -> dict[str, SavedOutputs]:
        """With two classes: the views of one column that hold a probability, a log-probability or a logit."""
        if len(self.names) != 2:
            return {}
        lone = {name: own[0] for name, own in views.items() if len(own) == 1 and own[0] in self.features}
        readings = {name: self._reading(index) for name, index in lone.items()}
        found = {name: reading for name, reading in readings.items() if reading and reading.declared}
        # Unnamed probabilities show only together: in a file of their own, or as all the lone columns of a table.
        everything = [reading for reading in readings.values() if reading and reading.plausible]
        alike = len(everything) == len(readings) > 1 and len({reading.first for reading in everything}) == 1
        if alike and np.mean([reading.skilful for reading in everything]) >= 0.5:
            found = {name: reading for name, reading in readings.items() if reading}
        for name, reading in readings.items():
            if reading and reading.skilful and not reading.first and self.table.files:
                found[name] = reading

        def saved(name: str, reading: _Reading) -> SavedOutputs:
            choice = classifier_choice("given", scale=reading.scale, lone="first" if reading.first else "second")
            class_name = self.names[0 if reading.first else 1]
            return SavedOutputs((lone[name],), choice, f"{reading.scale} of “{class_name}”")

        return {name: saved(name, found[name]) for name in lone if name in found}

    def _reading(self, index: int) -> _Reading | None:
        x, classes = self._values([index])
        if len(np.unique(classes)) < 2:
            return None
        values, scale, wording = x[:, 0], scale_of(x), self._wording([index])
        says_so = _SAYS_SO.search(wording) is not None
        if scale != "probabilities":
            if not (says_so and "log" in wording):
                return None
            scale = scale if "logit" not in wording and "odds" not in wording else "logits"

        gain = values[classes == 1].mean() - values[classes == 0].mean()
        clear = abs(gain) > 2 * values.std() * (1 / np.bincount(classes)).sum() ** 0.5
        named = class_named_by(self.table.names[index], self.names)
        first = bool(gain < 0) if clear else named == 0
        chances = 1 - values if first else values
        rescaled = values.min() == 0 and values.max() == 1 and (values % 1 == 0).sum() <= 2 + len(values) // 200
        plausible = scale == "probabilities" and bool(clear) and not rescaled
        graded = bool((values % 1).any())
        skilful = plausible and graded and bool(((chances - classes) ** 2).mean() < classes.var())
        hinted = named is not None or _HINTS.search(wording) is not None
        return _Reading(scale, first, says_so or (hinted and skilful), plausible, skilful)

    def among(self, views: Mapping[str, Sequence[int]]) -> dict[str, SavedOutputs]:
        """Those of the views that hold saved outputs."""
        found = {name: outputs for name, columns in views.items() if (outputs := self.several_columns(columns))}
        return found | self.lone_columns(views)


@dataclass(frozen=True)
class _Reading:
    """One column, read as a model's output for one of two classes."""

    scale: str
    first: bool  # it is for the first class
    declared: bool  # its name says what it is
    plausible: bool  # it lies from 0 to 1 without having been scaled to, and follows the label
    skilful: bool  # as a probability it beats the classes' frequencies


def _without_words(heading: str, n_before: int, n_after: int) -> str:
    """A column's name without the class in its middle, given how many words come before and after that."""
    words = words_of(heading)
    pattern = r"[\s_.\-]*?".join(f"({re.escape(word)})" for word in words)
    if not (match := re.search(pattern, heading, re.IGNORECASE)):
        return " ".join(words[:n_before] + words[len(words) - n_after :]) or "outputs"
    before, after = heading[: match.start(n_before + 1)], heading[match.end(len(words) - n_after) :]
    return (
        "".join([before.rstrip("_.-:= "), after] if before else [after]).strip("_.-:= ").replace("()", "") or "outputs"
    )

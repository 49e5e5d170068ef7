"""Which column of a model's saved outputs speaks for which class, judged by their names."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache

from msgspec.structs import replace

from ...base.errors import ClassifuseError
from ...base.names import listing
from ..specification import Specification, View, with_params
from .catalogue import is_given

Words = tuple[str, ...]
Template = tuple[Words, Words]  # what comes before and after the class in a column's name

_BEFORE_A_CLASS = {"=", "class", "prob", "proba", "probability"}


def words_of(name: str) -> Words:
    """Runs of letters, runs of digits, and signs. So resnet_Cat, resnetCat and resnet-cat have the same words."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[^\W\d_])[.\-](?=[^\W\d_])", " ", name)
    return tuple(re.findall(r"[^\W\d_]+|\d+|[^\s_]", spaced.casefold()))


def _mentions(columns: Sequence[str], classes: Sequence[str]) -> Iterator[tuple[int, int, Template]]:
    """Each place where a column's name holds a class's: the column, the class and the rest of the name."""
    slots = {words_of(name): slot for slot, name in enumerate(classes)}
    lengths = sorted(set(map(len, slots)) - {0}, reverse=True)
    for column, words in enumerate(map(words_of, columns)):
        for length in lengths:
            for start in range(len(words) - length + 1):
                if (slot := slots.get(words[start : start + length])) is not None:
                    yield column, slot, (words[:start], words[start + length :])


def named_sets(columns: Sequence[str], classes: Sequence[str]) -> dict[Template, list[int]]:
    """Each set of columns whose names differ only by the class, with one for every class, in the classes' order."""
    found: dict[Template, dict[int, int]] = defaultdict(dict)
    for column, slot, template in _mentions(columns, classes):
        found[template][slot] = column
    return {
        template: [members[slot] for slot in range(len(classes))]
        for template, members in found.items()
        if len(members) == len(classes)
    }


def class_named_by(column: str, classes: Sequence[str]) -> int | None:
    """The class that a lone column is named after. A number counts only as in P(y=0), and not as in model_0."""
    for _, slot, (before, _) in _mentions([column], classes):
        if any(map(str.isalpha, classes[slot])) or (before and before[-1] in _BEFORE_A_CLASS):
            return slot
    return None


@lru_cache(maxsize=256)
def _in_class_order(columns: tuple[str, ...], classes: tuple[str, ...]) -> list[int]:
    sets = list(named_sets(columns, classes).values())
    if len(sets) == 1:
        return sets[0]
    for position, column in enumerate(columns if len(columns) == len(classes) else ()):
        slot = class_named_by(column, classes)
        if slot is not None and slot != position and len(classes[slot]) > 1 and not classes[slot].isdigit():
            raise ClassifuseError(
                f"The saved outputs {listing(columns, 6)} name only some of the classes {listing(classes, 6)}, "
                "and in another order, so they cannot be matched."
            )
    return list(range(len(columns)))


def with_outputs_matched(
    specification: Specification, features: Sequence[str], classes: Sequence[str]
) -> Specification:
    """With the columns of each view of saved outputs in the classes' order, as far as their names tell it."""

    def matched(view: View) -> View:
        choice = specification.classifier_of(view)
        if not is_given(choice):
            return view
        columns = tuple(features[index] for index in view.features)
        if len(columns) > 1:
            order = _in_class_order(columns, tuple(classes))
            return replace(view, features=tuple(view.features[position] for position in order))
        if choice.params.get("lone", "auto") == "auto" and class_named_by(columns[0], classes) == 0:
            return replace(view, classifier=with_params(choice, {"lone": "first"}))
        return view

    return replace(specification, views=tuple(map(matched, specification.views)))

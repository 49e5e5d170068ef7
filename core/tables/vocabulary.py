"""The words by which people name a label, in a column's heading, an array's name or a file's."""

import re
from functools import lru_cache

from ..models.classifiers.class_columns import words_of

PLAIN_LABELS = ("class", "label", "target")
_LABELS = (*PLAIN_LABELS, "classes", "labels", "targets", "y")
_TRUTHS = ("truth", "gold", "gt", "gnd")
_SUBJECTS = ("species", "category")

# A heading that marks a row of numbers as the header.
LABEL_HEADINGS = frozenset({*_LABELS, *_SUBJECTS, "type", "group"})
# A column that is taken for the label. The fourth group is its number, if it has one.
LABEL_COLUMN = re.compile(
    rf"(.* )?({'|'.join([*PLAIN_LABELS, *_SUBJECTS])}|digit|outcome|diagnosis|survived)(es|s)?( \d+)?|y"
)
LABEL_ARRAY = re.compile(rf"(.*_)?(ground|true)?({'|'.join([*_LABELS, *_TRUTHS])})(_.*)?", re.IGNORECASE)
# Of several files, the one with the true classes. A model's file may well be called class_probabilities.
TRUTH_WORDS = frozenset({*_LABELS, *_TRUTHS, "true", "answers", "solution"}) - {"class"}


@lru_cache(maxsize=1024)
def words(name: str) -> str:
    """A name in lower case, with a space between its words."""
    return " ".join(word for word in words_of(name) if word not in ".:-")

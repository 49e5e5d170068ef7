"""The words by which people name a label, in a column's heading, an array's name or a file's."""

import re

PLAIN_LABELS = ("class", "label", "target")
_LABELS = (*PLAIN_LABELS, "classes", "labels", "targets", "y")
_TRUTHS = ("truth", "gt", "gnd")
_SUBJECTS = ("species", "category")

# A heading that marks a row of numbers as the header.
LABEL_HEADINGS = frozenset({*_LABELS, *_SUBJECTS, "type", "group"})
# A column that is taken for the label. The fourth group is its number, if it has one.
LABEL_COLUMN = re.compile(
    rf"(.* )?({'|'.join([*PLAIN_LABELS, *_SUBJECTS])}|digit|outcome|diagnosis|survived)(es|s)?( ?\d+)?|y"
)
LABEL_ARRAY = re.compile(rf"(.*_)?(ground|true)?({'|'.join([*_LABELS, *_TRUTHS])})(_.*)?", re.IGNORECASE)
# Of several files, the one with the true classes. A model's file may well be called class_probabilities.
TRUTH_WORDS = frozenset({*_LABELS, *_TRUTHS, "true", "gold", "answers", "solution"}) - {"class"}


def words(name: str) -> str:
    """In lower case, with a space between its words. Unlike `words_of`, it splits at no digit: ID2 is a gene."""
    return " ".join(re.sub(r"[_.:\-]", " ", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)).lower().split())

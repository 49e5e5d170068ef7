"""Messages from the core, with the options that they concern."""

import sys
from collections.abc import Iterable

from ...core.tables.roles import QUESTIONS
from ...core.tables.table import Note

HINTS = {
    "source": "`classifuse examples` lists the examples.",
    "decimal": "Use --decimal point or --decimal comma.",
    "id": "Use --id to name the column that matches the rows, or none.",
    "classifier": "Use --classifier to fit one to them.",
    "group": "Use --group to choose another column, or none.",
    **{name: "Use " + " or ".join(f"--{name} {answer}" for answer in QUESTIONS[name]) + "." for name in QUESTIONS},
}


def with_option(message: str, setting: str) -> str:
    if not setting:
        return message
    return f"{message} {HINTS.get(setting, f'Use --{setting}.')}"


def say(notes: Iterable[Note]) -> None:
    for note in notes:
        print(with_option(note.text, note.setting), file=sys.stderr)

"""Matching the rows of several files: by an id column, or else by position."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas

from ..base.arrays import Array
from ..base.errors import ClassifuseError
from ..base.names import find_names, listing
from .cells import class_name, number_name, read_number
from .column import Column
from .kinds import guess_id, is_called_counter, is_called_id, tells_rows_apart
from .table import Note, Table

BY_POSITION = "none"  # as the name of the id column
EXAMPLES = 3


@dataclass(frozen=True, eq=False)
class Matching:
    positions: list[Array]  # for each table, where each joined row is in it, or −1
    id_columns: list[Column | None]
    ids: Column | None  # of the joined rows
    notes: list[Note]


def cell_keys(columns: Sequence[Column]) -> list[pandas.Index]:
    """The cells in a form that compares across files. Where one file holds numbers, 007 in another is 7."""
    if all(column.values is not None for column in columns):
        return [pandas.Index(column.values) for column in columns]
    as_numbers = any(column.values is not None for column in columns)

    def key(text: str) -> str | None:
        if as_numbers and (number := read_number(text)):
            return number_name(max(number.with_point, number.with_comma, key=abs))  # 1,008 is not a fraction here
        return (class_name(text) if as_numbers else text) or None

    keys = []
    for column in columns:
        codes, texts = (column.codes, column.texts) if column.values is None else column.classes
        keys.append(pandas.Index(np.array([*map(key, texts), None], object)[codes], dtype=object))
    return keys


def _overlap(one: Column, other: Column) -> float:
    """The share of the shorter column's cells that the other has too."""
    shorter, longer = sorted(cell_keys([one, other]), key=len)
    return float(shorter.dropna().isin(longer).sum() / len(shorter))


def _by_name(table: Table) -> dict[str, Column]:
    return {column.name.casefold(): column for column in table.columns}


def _shared_id(tables: Sequence[Table]) -> str | None:
    """The name that most of the files give their ids. A count of the rows is the last resort."""
    columns = list(map(_by_name, tables))
    counts = Counter(name for own in columns for name in own)

    def is_id(name: str) -> bool:
        first, second, *_ = (own[name] for own in columns if name in own)
        return is_called_id(first) or (tells_rows_apart(first) and _overlap(first, second) > 0.5)

    def merit(name: str) -> tuple[bool, int, int, bool]:
        column = next(own[name] for own in columns if name in own)
        return not is_called_counter(column), counts[name], column.n_distinct, is_called_id(column)

    return max((name for name, count in counts.items() if count > 1 and is_id(name)), key=merit, default=None)


def _own_id(table: Table) -> Column | None:
    named = [column for column in table.columns if is_called_id(column) and not is_called_counter(column)]
    free = [index for index, column in enumerate(table.columns) if not is_called_counter(column)]
    index = guess_id(table, free)
    return named[0] if named else None if index is None else table.columns[index]


def _id_columns(tables: Sequence[Table], name: str | None) -> list[Column | None]:
    if name == BY_POSITION:
        return [None] * len(tables)
    if name:
        wanted = [(table, f"column in {table.file.name}") for table in tables]
        return [table.columns[find_names(table.names, name, what, patterns=False)[0]] for table, what in wanted]
    shared = _shared_id(tables)
    columns = [_by_name(table).get(shared or "") for table in tables]
    own = [column if column and not is_called_counter(column) else _own_id(t) for t, column in zip(tables, columns)]
    if all(own) or not all(columns):
        return [mine or column for mine, column in zip(own, columns)]
    return columns


def _examples(keys: pandas.Index) -> str:
    names = [number_name(key) if isinstance(key, float) else key for key in keys[: EXAMPLES + 1]]
    return listing([f"“{name}”" for name in names], EXAMPLES)


def _refuse_duplicates(table: Table, column: Column, keys: pandas.Index) -> None:
    repeated = keys[keys.duplicated() & keys.notna()].unique()
    if len(repeated):
        rows = " and ".join(map(str, table.rows[keys == repeated[0]][:2]))
        raise ClassifuseError(
            f"{table.file.name} has duplicate ids in the column “{column.name}”: {_examples(repeated)} "
            f"({len(repeated):,} in all, the first in rows {rows}). Its rows cannot be matched to the other files'.",
            "id",
        )


def _by_position(table: Table, first: Table, n_rows: int) -> Array:
    if len(table.rows) != len(first.rows):
        raise ClassifuseError(
            f"{first.file.name} has {len(first.rows):,} rows and {table.file.name} has {len(table.rows):,}. "
            "They share no id column, so their rows cannot be matched.",
            "id",
        )
    own = _by_name(table)
    for column in first.columns:
        if (twin := own.get(column.name.casefold())) and column.discrete and twin.discrete:
            ours, theirs = cell_keys([column, twin])
            shuffled = Counter(ours.dropna()) == Counter(theirs.dropna()) and (ours != theirs).mean() > 0.3
            if shuffled and not is_called_counter(column):
                raise ClassifuseError(
                    f"{first.file.name} and {table.file.name} have “{column.name}” in different orders, and share "
                    "no id column, so their rows cannot be matched.",
                    "id",
                )
    return np.pad(np.arange(len(table.rows)), (0, n_rows - len(table.rows)), constant_values=-1)


def _positions(wanted: pandas.Index, own: pandas.Index) -> Array:
    known = np.flatnonzero(own.notna())
    return np.asarray(np.append(known, -1)[own[known].get_indexer(wanted)])


def _unmatched(table: Table, first: Table, own: pandas.Index, wanted: pandas.Index, found: Array) -> list[Note]:
    notes, name = [], table.file.name
    if len(lacking := wanted[(found < 0) & wanted.notna()]):
        notes.append(Note(f"{name} lacks {len(lacking):,} of the ids ({_examples(lacking)}), and abstains on those."))
    if len(extra := own[own.notna() & ~own.isin(wanted)]):
        count = f"{len(extra):,} of the ids in {name} ({_examples(extra)})"
        notes.append(Note(f"{first.file.name} lacks {count}, so those rows are left out."))
    if nameless := int(own.isna().sum()):
        notes.append(Note(f"{nameless:,} of the rows in {name} have no id, and match no other file's."))
    return notes


def match_rows(tables: Sequence[Table], id_name: str | None, every_row: bool) -> Matching:
    """The joined rows are the first table's; with `every_row`, those that only the others have follow."""
    columns = _id_columns(tables, id_name)
    named = [(table, column) for table, column in zip(tables, columns) if column]
    keys = dict(zip((id(table) for table, _ in named), cell_keys([column for _, column in named])))
    if len(named) < 2 or columns[0] is None:
        return _all_by_position(tables, columns, keys)
    for table, column in named:
        _refuse_duplicates(table, column, keys[id(table)])

    first, wanted, notes = tables[0], keys[id(tables[0])], []
    for table, column in named[1:]:
        own = keys[id(table)].dropna()
        if not own.isin(wanted).any() and not every_row:
            raise ClassifuseError(
                f"No id in {table.file.name} (“{column.name}”: {_examples(own)}) is in {first.file.name} "
                f"(“{columns[0].name}”: {_examples(wanted.dropna())}).",
                "id",
            )
        if every_row:
            wanted = wanted.append(own[~own.isin(wanted)])

    positions = []
    for table, own_id in zip(tables, columns):
        if own_id is None:
            positions.append(_by_position(table, first, len(wanted)))
            notes.append(
                Note(f"{table.file.name} has no id, so its rows are taken in {first.file.name}'s order.", "id")
            )
            continue
        positions.append(_positions(wanted, keys[id(table)]))
        if table is first:
            positions[-1][: len(first.rows)] = np.arange(len(first.rows))
        notes += _unmatched(table, first, keys[id(table)], wanted, positions[-1])
    ids = columns[0] if len(wanted) == len(first.rows) else Column.of(columns[0].name, wanted.to_series(), None)
    return Matching(positions, columns, ids, notes)


def _all_by_position(tables: Sequence[Table], columns: list[Column | None], keys: dict[int, pandas.Index]) -> Matching:
    first = tables[0]
    positions = [_by_position(table, first, len(first.rows)) for table in tables]
    named = [table for table in tables if id(table) in keys]
    for table in named[1:]:
        if not keys[id(table)].equals(keys[id(named[0])]):
            raise ClassifuseError(
                f"{named[0].file.name} and {table.file.name} have their ids in different orders, and "
                f"{first.file.name} has none to match them to.",
                "id",
            )
    note = Note("The files share no id column, so their rows are matched by position.", "id")
    return Matching(positions, columns, next(filter(None, columns), None), [note])

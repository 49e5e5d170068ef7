"""One table from several files: the truth, and one file for each model or sensor."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from ..base.errors import ClassifuseError
from ..base.limits import CELLS
from ..base.names import listing
from ..models.classifiers.class_columns import words_of
from .column import Column
from .kinds import is_called_counter
from .labels import label_candidates
from .matching import BY_POSITION, cell_keys, match_rows
from .table import Note, Table, TableFile
from .vocabulary import TRUTH_WORDS


def file_names(files: Sequence[TableFile]) -> list[str]:
    """A different name for each file: its stem, or its folder where the stems are the same."""
    names = [file.stem for file in files]
    for longer in (lambda file: file.folder, lambda file: f"{file.folder}_{file.name}"):
        counts = Counter(names)
        names = [name if counts[name] == 1 else longer(file) or name for name, file in zip(names, files)]
    if len(set(names)) < len(names):
        raise ClassifuseError(
            f"The file {files[names.index(Counter(names).most_common(1)[0][0])].name} is given twice."
        )
    return names


def _truth(tables: Sequence[Table], labels: Sequence[str] | None) -> int:
    """Which table holds the labels. Files that are dropped together come in no particular order."""

    def merit(table: Table) -> tuple[bool, ...]:
        if labels:
            wanted = [labels] if isinstance(labels, str) else labels
            has_label = {name.casefold() for name in wanted} <= {name.casefold() for name in table.names}
            label_names = list(wanted)
        else:
            label_names = [table.names[index] for index in label_candidates(table)]
            has_label = bool(label_names)
        said = {word for name in label_names for word in words_of(name)}
        return (
            has_label,
            not TRUTH_WORDS.isdisjoint(words_of(table.file.stem)),
            said.isdisjoint({"pred", "predicted", "prediction", "vote"}),
            all(column.discrete for column in table.columns),
            not said.isdisjoint({*TRUTH_WORDS, "class"}),
        )

    merits = list(map(merit, tables))
    return merits.index(max(merits))


def _repeats(column: Column, original: Column | None) -> bool:
    """Whether a column only repeats the first file's of that name, as the label often does."""
    if original is None or not (column.discrete and original.discrete):
        return False
    ours, theirs = cell_keys([column, original])
    return bool(((ours == theirs) | ours.isna()).all())


def _joined(tables: Mapping[str, Table], id_name: str | None, every_row: bool) -> tuple[Table, list[Column]]:
    """The table with only its id so far, and the other columns under the names that their files give them."""
    first = next(iter(tables.values()))
    matching = match_rows(list(tables.values()), id_name, every_row)
    columns, originals = [], dict[str, Column]()
    for (file, table), positions, own_id in zip(tables.items(), matching.positions, matching.id_columns):
        for column in table.columns:
            if column is own_id or is_called_counter(column):
                continue
            column = replace(column.take(positions, table.rows), file=file)
            if table is first:
                originals[column.name.casefold()] = column
            if table is first or every_row or not _repeats(column, originals.get(column.name.casefold())):
                columns.append(column)

    n_rows = len(matching.positions[0])
    table = Table(
        file=first.file,
        columns=[matching.ids] if matching.ids else [],
        rows=first.rows if n_rows == len(first.rows) else np.arange(1, n_rows + 1),
        sheets=first.sheets,
        gap_spellings=frozenset[str]().union(*(table.gap_spellings for table in tables.values())),
        files=tuple(tables),
        id=0 if matching.ids else None,
        notes=tuple(matching.notes),
    )
    return table, columns


def join_tables(tables: Sequence[Table], id_name: str | None = None, labels: Sequence[str] | None = None) -> Table:
    """The rows of the file that has the labels, with every file's columns.

    A name that several files use gets its file's name in front, except for the truth's own classes and groups.
    """
    if len(tables) == 1:
        return tables[0]
    named = dict(zip(file_names([table.file for table in tables]), tables))
    truth = list(named)[_truth(tables, labels)]
    table, columns = _joined({truth: named[truth], **named}, id_name, every_row=False)
    counts = Counter(column.name.casefold() for column in (*table.columns, *columns))

    def named_apart(column: Column) -> Column:
        if counts[column.name.casefold()] == 1 or (column.file == truth and column.discrete):
            return column
        return replace(column, name=f"{column.file}_{column.name}")

    CELLS.check(len(table.rows) * len(columns), "the files together")
    notes = (*(note for own in tables for note in own.notes), *table.notes)
    return replace(table, columns=[*table.columns, *map(named_apart, columns)], notes=notes)


def _training_names(table: Table, file: str, known: Sequence[str]) -> dict[str, str]:
    """What the training table called each of these columns, supposing that they are from that file."""
    folded = {name.casefold(): name for name in known}
    found = {name: folded.get(f"{file}_{name}".casefold()) or folded.get(name.casefold()) for name in table.names}
    return {name: trained for name, trained in found.items() if trained}


def _pair_files(tables: Sequence[Table], wanted: Mapping[str, Sequence[str]]) -> tuple[dict[str, Table], list[Note]]:
    """The new file for each training file: by its name, or else by its columns, or else by its place."""

    supplied = {
        id(table): {
            file for file, known in wanted.items() if {*_training_names(table, file, known).values()} >= {*known}
        }
        for table in tables
    }

    def supplies(table: Table, file: str) -> bool:
        return file in supplied[id(table)]

    common = set.intersection(*(set(words_of(file)) for file in wanted)) if len(wanted) > 1 else set()
    tests: list[Callable[[Table, str], bool]] = [
        lambda table, file: file in (table.file.stem, table.file.folder),
        lambda table, file: set(words_of(file)) - common <= set(words_of(table.file.stem)),
        lambda table, file: set(words_of(file)) - common <= set(words_of(table.file.folder)),
        lambda table, file: len(supplied[id(table)].difference(paired)) == 1,
    ]
    paired, free = dict[str, Table](), list(tables)
    for test in tests:
        for file in sorted(wanted, key=lambda file: -len(words_of(file))):
            found = [table for table in free if file not in paired and supplies(table, file) and test(table, file)]
            if len(found) == 1:
                paired[file] = found[0]
                free = [table for table in free if table is not found[0]]

    notes, left = [], [file for file in wanted if file not in paired]
    free = [table for table in free if any(supplies(table, file) for file in left)]
    if len(free) != len(left) or not all(map(supplies, free, left)):
        needs = "; ".join(f"“{file}”, with {listing(wanted[file], 4)}" for file in left[:4])
        raise ClassifuseError(f"The new files must include one like each of these, named after it: {needs}.")
    for table, file in zip(free, left):
        paired[file] = table
        notes.append(Note(f"{table.file.name} is taken for “{file}”, going by the order of the files."))
    return paired, notes


def join_new_tables(
    tables: Sequence[Table], wanted: Mapping[str, Sequence[str]], id_name: str | None, labels: Sequence[str] = ()
) -> Table:
    """New files as one table, with the training table's names. `wanted` has those of each training file.

    With `labels`, the rows are those of the file that has them. Without, they are all that any file has.
    """
    known = {name.casefold() for names in wanted.values() for name in names}
    if len(tables) == 1 and (not wanted or known <= {name.casefold() for name in tables[0].names}):
        return tables[0]
    if not wanted:
        return join_tables(tables, id_name, labels)

    paired, notes = _pair_files(tables, wanted)
    trained_as = {id(table): _training_names(table, file, wanted[file]) for file, table in paired.items()}
    named = dict(zip(file_names([table.file for table in tables]), tables))
    first = list(named)[_truth(tables, labels) if labels else 0]
    if id_name and not all(id_name.casefold() in map(str.casefold, table.names) for table in tables):
        id_name = id_name if id_name == BY_POSITION else None
    table, columns = _joined({first: named[first], **named}, id_name, every_row=not labels)

    renamed: dict[str, Column] = {}
    for column in columns:
        if name := trained_as.get(id(named[column.file]), {}).get(column.name):
            renamed[name] = replace(column, name=name)
        elif column.name.casefold() not in known:
            renamed.setdefault(column.name, column)
    return replace(table, columns=[*table.columns, *renamed.values()], notes=(*notes, *table.notes))

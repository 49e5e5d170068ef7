"""From the files on a command line, and the options for tables, to a scene."""

from argparse import Namespace
from collections.abc import Iterable, Sequence
from dataclasses import replace as changed
from typing import Any

from msgspec.structs import replace

from ...core.base.errors import ClassifuseError
from ...core.base.names import find_names, joint_name, listing
from ...core.fitting.new_rows import joined_like, usual_decimal, with_test_table
from ...core.fitting.sources import open_source, open_sources, table_file
from ...core.scene.columns import choose_columns
from ...core.scene.scene import Scene
from ...core.scene.structure import new_views, with_views
from ...core.tables.table import SEPARATORS, Note, Table, TableFile
from .notes import say

SEPARATOR_NAMES = {name: mark for mark, name in SEPARATORS.items()}
DECIMAL_NAMES = {"point": ".", "comma": ","}


def input_files(options: Namespace) -> list[str]:
    return [*options.sources, *options.new, *(options.test or ())]


def split_off_new_files(options: Namespace) -> None:
    """Without --new, the new rows are all that follows a scene; or, of tables, the last one for each model."""
    if options.new:
        return
    files = options.sources
    if len(files) < 2:
        raise ClassifuseError("Name the table of new rows too, after the scene or the table to learn from.")
    n_sources = 1 if len(files) == 2 or isinstance(open_source(files[0]), Scene) else (len(files) + 1) // 2
    options.sources, options.new = files[:n_sources], files[n_sources:]


def _read(file: TableFile, options: Namespace) -> Table:
    from ...core.tables.reader import read_table

    marks: dict[str, Any] = {
        "separator": SEPARATOR_NAMES.get(options.separator),
        "decimal": DECIMAL_NAMES.get(options.decimal),
    }
    return read_table(changed(file, encoding=options.encoding, header=options.header, **marks))


def further_table(paths: Sequence[str], options: Namespace, scene: Scene, labelled: bool = False) -> Table:
    """Files besides SOURCE, as one table. --sheet is for SOURCE if that is a table, and else for these."""
    sheet, decimal = None if options.source_is_table else options.sheet, usual_decimal(scene.features)
    tables = [_read(changed(table_file(path), usual_decimal=decimal, sheet=sheet), options) for path in paths]
    labels = [label.name for label in scene.labels] if labelled else []
    return joined_like(scene.features, tables, options.id or scene.id_name, labels)


def _import(files: Sequence[TableFile], options: Namespace) -> Scene:
    from ...core.fitting.importing import import_table
    from ...core.tables.joining import join_tables
    from ...core.tables.roles import guess_roles

    tables = [_read(changed(file, sheet=options.sheet), options) for file in files]
    table = join_tables(tables, options.id, options.labels)
    columns = options.labels, options.features, options.group, options.split, options.view
    roles = guess_roles(table, *columns, options.case, options.na, options.id, options.sentinel)
    imported = import_table(table, roles, options.draws_regions)

    def listed(columns: Iterable[int]) -> str:
        names = [table.names[column] for column in columns]
        return ", ".join(names) if len(names) <= 12 else f"{len(names)} columns, {names[0]} to {names[-1]}"

    def described(own: Table) -> str:
        detail = f"sheet “{own.file.sheet}”" if own.sheets else own.file.encoding
        return f"{own.file.name} ({detail})" if detail else own.file.name

    guesses = f"Read {listing(list(map(described, tables)), 12)}. "
    guesses += f"Labels: {listed(roles.labels)}. Features: {listed(roles.features)}."
    unused = set(range(len(table.columns))) - {*roles.labels, *roles.features, roles.group, roles.split, roles.id}
    if roles.id is not None:
        guesses += f" Id: {table.names[roles.id]}."
    if unused and not options.features:
        guesses += f" Not used: {listed(sorted(unused))}."
    refitted = options.classifier and options.classifier != ["given"]
    say([Note(guesses), *(note for note in imported.notes if not (refitted and note.setting == "classifier"))])
    return imported.scene


def _adapt(scene: Scene, options: Namespace) -> Scene:
    own_group = scene.points.group_name if scene.points else ""
    if options.split or (options.group or "none").casefold() not in ("none", own_group.casefold()):
        raise ClassifuseError("--group and --split name a table's columns. A scene keeps those it was imported with.")
    if options.group == "none" and scene.points:
        scene = replace(scene, points=replace(scene.points, groups=None, group_name=""))
    scene = choose_columns(scene, options.labels, options.features)
    if options.view:
        names = [feature.name for feature in scene.features]
        groups = [(joint_name(view), tuple(find_names(names, view, "feature"))) for view in options.view]
        scene = with_views(scene, new_views(scene, groups))
    return scene


def source_scene(options: Namespace) -> Scene:
    """SOURCE with the options for tables, and any test table."""
    opened = open_sources(options.sources)
    options.source_is_table = not isinstance(opened, Scene)
    scene = _adapt(opened, options) if isinstance(opened, Scene) else _import(opened, options)
    if not options.test:
        return scene
    if options.split:
        raise ClassifuseError("Give --split or --test, not both.")
    imported = with_test_table(scene, further_table(options.test, options, scene, labelled=True))
    say(imported.notes)
    return imported.scene

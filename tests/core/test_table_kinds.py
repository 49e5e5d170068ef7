"""The kinds of file that are easy to misread, and the roles that are easy to misjudge."""

import os
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from classifuse.core import ClassifuseError, load_scene, save_scene
from classifuse.core.fitting.importing import import_table
from classifuse.core.fitting.new_rows import feature_rows, with_test_table
from classifuse.core.scene.sampling import samples
from classifuse.core.tables.reader import read_table
from classifuse.core.tables.roles import guess_roles
from classifuse.core.tables.table import TableFile

INPUTS = Path(__file__).parents[1] / "inputs"


def read(source):
    """A file among the inputs, or a table's text."""
    return read_table(TableFile("t", source.encode() if "\n" in source else (INPUTS / source).read_bytes()))


def imported(source, **roles):
    table = read(source)
    return import_table(table, guess_roles(table, **roles))


def lines(header, row, count=24):
    return "\n".join([header, *map(row, range(count))]).strip()


SPECTRA = lines("400,410,420,variety", lambda n: f"{n}.5,{n % 5}.1,{n % 7}.2,{'ab'[n % 2]}")
NUMBERED = lines("1,2,3,4", lambda n: f"{842302 + n * 7919 % 1000},{'MB'[n % 2]},{n}.5,{n % 5}.25")
CONCATENATED = lines("0,1,2,3,0", lambda n: f"{n}.5,{n % 5}.5,{n % 7}.5,{n % 3}.5,{n % 2}")
COPIED = lines("pclass,fare,class", lambda n: f"{n % 3 + 1},{n}.5,{('First', 'Second', 'Third')[n % 3]}")
TABBED = lines("x\ty\tclass", lambda n: f"{n}.5" + "\t" * (1 + n % 3) + f"{n % 5}.5\t{('big dog', 'cat')[n % 2]}")
SUBJECTS = lines("subject#,u,v,class", lambda n: f"{n // 3 + 1},{n}.5,{n % 5}.5,{'ab'[n % 2]}")
NO_HEADER = lines("", lambda n: f"{n % 5}.5,{('low', 'high')[n % 2]},{('2', '4', 'more')[n % 3]},{'uvwz'[n // 6]}")
ONLY_NAMES = lines("", lambda n: f"{n % 2 + 1},{('big', 'small')[n // 12]},{'uvw'[n % 3]}")
ORANGE = lines(
    "age\tsick\tward\tname\nc\td\t1 2 3\ts\n\tclass\t\tmeta", lambda n: f"{n}.5\t{n % 2}\t{n % 3 + 1}\t{'pq'[n // 12]}"
)


@pytest.mark.parametrize(
    ("source", "n_rows", "label", "classes", "views"),
    [
        ("plus-minus.csv", 16, "class", "+ -", "x,y"),
        ("codes.csv", 24, "class", "1.1 1.10 1.2", "x,y"),
        ("quote.csv", 20, "class", "-1 1", "x,y"),
        ("units-row-full.csv", 20, "species", "a b", "len,wid,mass"),
        ("numbered-header.csv", 20, "3", "a b", "1,2"),
        ("class-first-short-header.data", 20, "column 1", "a b", "len,wid"),
        ("savetxt.txt", 20, "class", "0 1", "x,y"),
        ("tabs-ragged.txt", 20, "column 4", "1 2", "column 1,column 2,column 3"),
        ("total-row.csv", 24, "species", "Châtaignier Chêne Érable", "length,width,mass"),
        ("hidden.xlsx", 20, "class", "a b", "x,y"),
        ("tiny.ods", 20, "class", "a b", "x,y"),
        ("micrometres-cp1252.csv", 200, "class", "a b", "x (µm),y (°C)"),
        ("bool3.csv", 20, "outcome", "0 1", "x,y"),
        ("ticket.csv", 20, "class", "a b", "x,y"),
        ("id-leak.data", 20, "column 4", "B M", "column 2,column 3"),
        ("all-names.csv", 20, "class", "no yes", "deck,age"),
        ("one-feature.csv", 20, "class", "a b", "x"),
        pytest.param(SPECTRA, 24, "variety", "a b", "400,410,420", id="wavelengths as headings"),
        pytest.param(NUMBERED, 24, "2", "B M", "3,4", id="serial numbers under a numbered header"),
        pytest.param(CONCATENATED, 24, "0 (5)", "0 1", "0,1,2,3", id="two numbered frames side by side"),
        pytest.param(COPIED, 24, "class", "First Second Third", "fare", id="a copy of the label"),
        pytest.param(TABBED, 24, "class", "big dog,cat", "x,y", id="doubled tabs beside names with spaces"),
        pytest.param(SUBJECTS, 24, "class", "a b", "u,v", id="numbered subjects"),
        pytest.param(NO_HEADER, 24, "column 4", "u v w z", "column 1,column 2,column 3", id="the last column"),
        pytest.param(ONLY_NAMES, 24, "column 3", "u v w", "column 1,column 2", id="names without a header"),
        pytest.param(ORANGE, 24, "sick", "0 1", "age,ward", id="Orange"),
    ],
)
def test_a_clear_file_needs_no_options(source, n_rows, label, classes, views):
    scene = imported(source).scene
    assert scene.n_points == n_rows
    assert [(own.name, own.names) for own in scene.labels] == [
        (label, tuple(classes.split("," if "," in classes else None)))
    ]
    assert [view.name for view in scene.views] == views.split(",")


@pytest.mark.parametrize(
    ("source", "roles", "words", "setting"),
    [
        ("first-row-text.csv", {}, "Row 2, column “x”", ""),
        pytest.param(
            lines("Trees, 2020", lambda n: f"{n},25;{'ab'[n % 2]}"),
            {},
            "“semicolon” or “comma”",
            "separator",
            id="1,5;a",
        ),
        pytest.param(
            lines("true class", lambda n: ("big dog", "old cat")[n % 2]), {}, "one column", "separator", id="words"
        ),
        ("sentinel.csv", {}, r"-999 \(row 2\)", "sentinel"),
        ("last-label.csv", {}, "could be the label: “job”, “town”, “default”", "labels"),
        ("leak-split.csv", {"split": "split", "group": "subject"}, "“s0” in the column “subject”", "group"),
    ],
)
def test_what_is_not_clear_is_asked_or_refused(source, roles, words, setting):
    with pytest.raises(ClassifuseError, match=words) as raised:
        imported(source, **roles)
    assert raised.value.setting == setting


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("total-row.csv", "Row 26 of t sums up"),
        ("units-row-full.csv", "Row 2 of t was taken for a second header"),
        ("micrometres-cp1252.csv", "which gives “x (µm)”"),
        ("hidden.xlsx", "It also has “old”"),
    ],
)
def test_a_guess_about_the_layout_is_said(source, words):
    assert words in imported(source).notes[0].text


def test_plain_ascii_is_called_that():
    assert (read("codes.csv").file.encoding, imported("codes.csv").notes) == ("ascii", [])


def test_a_number_that_marks_gaps_does_so_in_new_rows_too():
    assert samples(imported("sentinel.csv", sentinel="value").scene).x[0, 0] == -999
    scene = imported("sentinel.csv", sentinel="missing").scene
    assert np.isnan(samples(scene).x[0, 0])
    np.testing.assert_equal(feature_rows(scene.features, read("x,y\n-999,2\n3,4\n")), [[np.nan, 2], [3, 4]])


def test_whole_numbers_at_both_ends_are_a_question():
    frame = pd.DataFrame({"visits": np.arange(30) % 4, "mass": np.arange(30) / 7, "sick": np.arange(30) % 3 // 2})
    with pytest.raises(ClassifuseError, match="“visits”, “sick”"):
        load_scene(frame)
    assert load_scene(frame.iloc[:, 1:]).labels[0].name == "sick"


def test_one_feature_is_ranked_drawn_and_applied_to_new_rows(cli):
    Path("new.csv").write_text("x\n8.5\n15.5\n")
    table = INPUTS / "one-feature.csv"
    assert cli("evaluate", table, "--repeats", 1)[0] == 0
    assert cli("render", table, "-o", "one.png")[0] == 0 and Path("one.png").stat().st_size > 5000
    assert [line.split(",")[0] for line in cli("predict", table, "new.csv")[1].split()][-2:] == ["a", "b"]


def test_a_command_lists_the_candidates_with_the_option_that_settles_it(cli):
    status, _, said = cli("evaluate", INPUTS / "last-label.csv")
    assert status == 2 and "“default”" in said and "--labels" in said


def test_a_tab_after_the_header_does_not_shift_a_late_gap():
    text = lines("class\tu\tv\tw\t", lambda n: f"{'ab'[n % 2]}\t{n % 7}.5\t{n % 5}.5\t{n % 3}.5", 300)
    scene = imported(text + "\na\t\t11.5\t12.5").scene
    np.testing.assert_array_equal(scene.points.x.array[-1], [np.nan, 11.5, 12.5])


def test_a_late_gap_among_doubled_tabs_is_refused():
    text = lines("x\ty\tclass", lambda n: f"{n}.5" + "\t" * (1 + n % 3) + f"{n % 5}.5\t{'ab'[n % 2]}", 300)
    with pytest.raises(ClassifuseError, match=r"Row 302 .* too few cells"):
        read(text + "\n1.5\t\ta")


@pytest.mark.parametrize("names", [("1.1", "1.2", "1.10"), ("7", "8", "007"), tuple(f"1.{n}" for n in range(1, 16))])
def test_codes_far_down_a_sorted_file_stay_as_they_are(names):
    text = lines("u,v,class", lambda n: f"{n % 7}.5,{n % 11}.25,{names[n // 150]}", 150 * len(names))
    assert set(imported(text).scene.labels[0].names) == set(names)


def test_late_codes_are_found_in_any_column():
    names, flags = ("1.1", "1.2", "1.10"), ",".join("abcd")

    def row(n):
        return f"{n % 2},{n % 3},{n % 5},{n % 7},{names[n // 150]},{n % 4},{n % 6},{n % 9},{n % 11}"

    table = read(lines(f"{flags},class,{flags.upper()}", row, 450))
    assert set(table.columns[4].classes[1]) == set(names)


@pytest.mark.parametrize("rows", [4, 150])
def test_codes_with_a_decimal_comma_stay_as_they_are(rows):
    names = ("1,1", "1,2", "1,10")
    text = lines("u;v;class", lambda n: f"{n % 7},5;{1 + n % 3},{n % 2 * 15 + 10};{names[n // rows]}", 3 * rows)
    scene = imported(text, labels=["class"]).scene
    assert set(scene.labels[0].names) == set(names)
    np.testing.assert_array_equal(scene.points.x.array[:3], [[0.5, 1.1], [1.5, 2.25], [2.5, 3.1]])


@pytest.mark.parametrize("cells", ["0,125 0,500 1,250 2,500", "0,125 0,5 1,250 2,5", "0,126 -0,132 0,640 1,304"])
def test_three_decimals_after_a_comma_are_no_thousands(cells):
    cells = cells.split()
    scene = imported(lines("u;v;class", lambda n: f"{cells[n % 4]};{cells[n // 5]};{'ab'[n % 3 % 2]}", 20)).scene
    np.testing.assert_array_equal(scene.points.x.array[:4, 0], [float(cell.replace(",", ".")) for cell in cells])


def test_a_gene_called_id2_is_a_feature():
    scene = imported(lines("ID2,p53id,class", lambda n: f"{n % 7}.5,{n % 5}.25,{'ab'[n % 2]}", 20)).scene
    assert [feature.name for feature in scene.features] == ["ID2", "p53id"]


def test_a_late_thousands_mark_among_decimal_commas_is_no_decimal_point():
    text = lines("u;v;class", lambda n: f"{n % 7},5;{'4.980' if n == 299 else n % 3};{'ab'[n % 2]}", 300)
    assert imported(text).scene.points.x.array[-1, 1] == 4980


def test_a_column_that_starts_with_few_values_is_read_as_the_others_are():
    values = np.r_[np.zeros(300), np.random.default_rng(0).normal(size=300) * 1e-5, np.nan]
    table = read(pd.DataFrame({"u": values, "class": np.arange(601) % 2}).to_csv(index=False))
    np.testing.assert_array_equal(table.columns[0].values, values)


def test_long_ids_keep_their_digits_in_a_data_frame():
    ids = 1_700_000_000_000_000_000 + np.arange(24)
    frame = pd.DataFrame({"id": ids, "u": np.arange(24) / 7, "v": np.arange(24) % 5 / 3, "class": np.arange(24) % 2})
    scene = load_scene({"truth": frame[["id", "class"]], "model": frame[["id", "u", "v"]][::-1]})
    assert [int(bytes(row)) for row in scene.points.ids.array] == ids.tolist()
    np.testing.assert_array_equal(scene.points.x.array, frame[["u", "v"]])


def test_a_measurement_with_the_name_of_an_id_is_a_feature():
    scene = imported(lines("CO,NO,key,index,class", lambda n: f"{n}.1,{n}.2,{n % 5},{n}.3,{'ab'[n % 2]}")).scene
    assert [feature.name for feature in scene.features] == ["CO", "NO", "key", "index"]
    numbered = imported(lines("No,u,v,class", lambda n: f"{7 * n},{n}.2,{n % 5}.3,{'ab'[n % 2]}")).scene
    assert numbered.points.id_name == "No"


def test_without_a_header_a_first_row_of_gaps_is_kept_and_a_title_is_not():
    rows = lines("", lambda n: f"{n}.1,{n % 3}.2,{n % 5}.3,{n % 7}.4,{'ab'[n % 2]}")
    assert imported("?,?,?,1.5,a\n" + rows).scene.n_points == 25
    assert imported("Our study,,,,\n" + rows).scene.n_points == 24


def test_a_total_above_blank_rows_is_left_out():
    text = lines("u,v,class", lambda n: f"{n}.1,{n % 3}.2,{'ab'[n % 2]}") + "\n1.5,2.5,Total\n,,\n,,\n"
    found = imported(text)
    assert found.scene.labels[0].names == ("a", "b") and "Row 26" in found.notes[0].text


def test_a_data_frames_column_of_lists_is_left_out():
    frame = pd.DataFrame({"u": np.arange(24) / 7, "tags": [[1, 2]] * 24, "v": np.arange(24) / 3, "class": [0, 1] * 12})
    assert [feature.name for feature in load_scene(frame).features] == ["u", "v"]


@pytest.mark.parametrize(
    ("name", "stem"), [("a.csv", "a"), ("a.b.csv.gz", "a.b"), ("gpt-3.5", "gpt-3.5"), ("lr0.01.csv", "lr0.01")]
)
def test_a_stem_loses_only_extensions(name, stem):
    assert TableFile(name, b"").stem == stem


@pytest.mark.skipif(sys.platform != "linux", reason="other systems' file names are always Unicode")
def test_a_table_whose_file_name_is_not_unicode_can_be_saved(tmp_path):
    path = tmp_path / os.fsdecode(b"caf\xe9.csv")
    path.write_text(SPECTRA)
    save_scene(load_scene(path), tmp_path / "scene.json")
    assert load_scene(tmp_path / "scene.json").title == "caf?"


def test_an_empty_test_row_is_left_out_when_there_is_one_feature():
    scene = imported(lines("u,class", lambda n: f"{n}.5,{'ab'[n % 2]}")).scene
    found = with_test_table(scene, read("u,class\n1.5,a\n,b\n2.5,b\n0.5,a\n"))
    assert found.scene.n_points == 24 + 3 and "no feature has a value" in found.notes[0].text


@pytest.mark.parametrize(("name", "kept"), [("idcase", False), ("customerid", False), ("paid", True)])
def test_shuffled_ids_are_known_by_a_name_without_a_space(name, kept):
    scene = imported(lines(f"{name},u,v,class", lambda n: f"{n * 37 % 101},{n % 7}.5,{n % 5}.25,{'ab'[n % 2]}")).scene
    assert (name in [feature.name for feature in scene.features]) == kept

import csv
import gzip
import io
import re

import numpy as np
import openpyxl
import pandas as pd
import pytest
from helpers import DATA, MEASUREMENTS, design
from msgspec.structs import replace

from classifuse.core import ClassifuseError, load_scene
from classifuse.core.base.jobs import Cancelled, Job
from classifuse.core.export.tables import sample_predictions_csv, samples_csv
from classifuse.core.fitting.importing import import_table
from classifuse.core.fitting.new_rows import feature_rows
from classifuse.core.scene.sampling import samples
from classifuse.core.scene.scene import Plane
from classifuse.core.scene.structure import change_class, rename_feature
from classifuse.core.tables.reader import read_table
from classifuse.core.tables.roles import guess_roles, guess_views
from classifuse.core.tables.table import Note, TableFile

CLEAN = (DATA / "penguins.csv").read_text("utf-8")
ROWS = list(csv.reader(io.StringIO(CLEAN)))


def joined(rows, separator=",", change=lambda cell: cell):
    return "".join(separator.join(map(change, row)) + "\n" for row in rows)


def workbook(rows, as_text=False, notes=True):
    book, stream = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["Notes on the study"])
    sheet = book.create_sheet("Birds") if notes else book.active
    for row in rows:
        sheet.append([cell if as_text or not cell[:1].isdigit() else float(cell) for cell in row])
    book.save(stream)
    return stream.getvalue()


NUMBERED = [["", *ROWS[0]]] + [[str(n), *row] for n, row in enumerate(ROWS[1:], 1)]
SAVINGS = {
    "tabs": joined(ROWS, "\t"),
    "bars": joined(ROWS, "|"),
    "aligned with spaces": joined(ROWS, " ", lambda cell: (cell or "NA").rjust(18)),
    "semicolons and decimal commas": joined(ROWS, ";", lambda cell: cell.replace(".", ",")),
    "quoted decimal commas": joined(ROWS, ",", lambda cell: f'"{cell.replace(".", ",")}"'),
    "thousands": joined(ROWS, ",", lambda cell: f'"{float(cell):,.0f}"' if re.fullmatch(r"\d{4}\.0", cell) else cell),
    "units in the cells": joined(ROWS, ",", lambda cell: f"{cell} g" if re.fullmatch(r"\d{4}\.0", cell) else cell),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "UTF-16": joined(ROWS, "\t").encode("utf-16"),
    "Windows line ends": CLEAN.replace("\n", "\r\n"),
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "a title": "Palmer penguins\nMeasured in 2007, 2008 and 2009\n\n" + CLEAN,
    "a padded title": "Palmer penguins,,,,,,,\n,,,,,,,\n" + CLEAN,
    "blank rows": CLEAN.replace("2008\n", "2008\n\n,,,,,,,\n"),
    "a footer": CLEAN + "\nSource: Palmer Station\n",
    "padded cells": joined(ROWS, " , "),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "row names from pandas": joined(NUMBERED),
    "row names from R": joined(
        [NUMBERED[0][1:], *NUMBERED[1:]], " ", lambda c: f'"{c}"' if c[:1].isalpha() else c or "NA"
    ),
    "upper-case header": joined([[name.upper() for name in ROWS[0]], *ROWS[1:]]),
    "gzipped": gzip.compress(CLEAN.encode()),
    "workbook": workbook(ROWS),
    "workbook with a title and numbers as text": workbook(ROWS, as_text=True, notes=False),
    **{
        f"gaps as {word}": joined(ROWS, ",", lambda c, w=word: c or w)
        for word in ("NA", "N/A", "NaN", "null", "None", "?", "-", "#N/A")
    },
}


def imported(content, reading=None, **roles):
    table = read_table(TableFile("t.csv", content if isinstance(content, bytes) else content.encode(), **reading or {}))
    return import_table(table, guess_roles(table, **roles))


@pytest.mark.parametrize("saving", SAVINGS)
def test_each_way_of_saving_gives_the_clean_result(saving):
    clean, scene = imported(CLEAN).scene, imported(SAVINGS[saving]).scene
    assert replace(scene.points, id_name="", ids=None) == clean.points
    assert (scene.points.ids is not None) == saving.startswith("row names")
    assert [label.names for label in scene.labels] == [label.names for label in clean.labels]
    assert [view.name.lower() for view in scene.views] == ["island", *MEASUREMENTS, "sex"]


def test_the_clean_result_is_what_pandas_reads_and_left_out_rows_are_counted():
    found = imported(CLEAN, labels=["species", "sex"], features=MEASUREMENTS)
    frame = pd.read_csv(DATA / "penguins.csv").dropna()
    assert (samples(found.scene).x == frame[MEASUREMENTS].to_numpy()).all()
    assert (np.array(found.scene.labels[1].names)[samples(found.scene).y[:, 1]] == frame["sex"]).all()
    assert found.notes == [Note("11 rows left out: no value for “sex” (row 5, 10, 11, 12, 13, …).")]


def test_a_table_without_a_header_keeps_its_first_row():
    scene = imported(joined([row[:1] + row[2:6] for row in ROWS[1:]])).scene
    assert scene.points == imported(CLEAN, features=MEASUREMENTS).scene.points
    assert scene.labels[0].name == "column 1"


def small(classes, header="x,y,kind"):
    return header + "\n" + "".join(f"{n * 0.37 % 3:.2f},{n * 0.61 % 2:.2f},{c}\n" for n, c in enumerate(classes))


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8", "utf-16"])
def test_accents_survive(encoding):
    names = ("Größe", "Müller", "Köln")
    assert set(imported(small(names * 20).encode(encoding)).scene.labels[0].names) == set(names)


def test_one_western_accent_survives():
    assert "mâle" in imported(CLEAN.replace(",male", ",mâle").encode("cp1252"), labels=["sex"]).scene.labels[0].names


def test_a_class_merged_down_over_its_rows_applies_to_each():
    book, stream = openpyxl.Workbook(), io.BytesIO()
    for row in csv.reader(io.StringIO(small("aaabbb"))):
        book.active.append(row)
    for cells in ("C2:C4", "C5:C7"):
        book.active.merge_cells(cells)
    book.save(stream)
    assert imported(stream.getvalue()).scene.points == imported(small("aaabbb")).scene.points


def test_a_header_of_numbers_is_a_header():
    assert imported(small("ab" * 9, "0,1,label")).scene.n_points == 18


@pytest.mark.parametrize("word", ["NA", "None"])
def test_a_class_called_like_a_gap_is_not_lost(word):
    assert word in imported(small([word, "EU", "AS"] * 10)).scene.labels[0].names
    rare = small([word] + ["EU", "AS"] * 30)
    assert any(word in note.text and note.setting == "na" for note in imported(rare).notes)
    assert word in imported(rare, na="class").scene.labels[0].names
    with pytest.raises(ClassifuseError, match=r"first row 2.*could be a class"):
        imported(small([word, "EU", "AS"] * 10) + f"{word},1.5,EU\n")


def test_one_and_one_point_zero_are_one_class():
    for extra in ([], ["other"] * 40):
        names = imported(small(["1", "1.0", "2", "10"] * 5 + extra), labels=["KIND"]).scene.labels[0].names
        assert names[:3] == ("1", "2", "10")


def test_codes_keep_their_zeros_and_their_digits():
    codes = ("007", "010", "12345678901234567890", "12345678901234567891")
    assert imported(small(codes * 5), labels=["kind"]).scene.labels[0].names == codes


def test_classes_that_differ_in_case_are_named_and_can_be_merged_or_kept():
    text = small(["Male", "male", "male", "female"] * 5)
    with pytest.raises(ClassifuseError, match=r"“Male” \(row 2\) and “male” \(row 3\)"):
        imported(text)
    assert imported(text, case="merge").scene.labels[0].names == ("female", "male")
    assert len(imported(text, case="keep").scene.labels[0].names) == 3


@pytest.mark.parametrize("name", ["id", "Sample ID", "PassengerId", "counter"])
def test_an_id_is_never_guessed_to_be_a_feature(name):
    lines = small("ab" * 10).splitlines()
    step = 1 if name == "counter" else 37
    text = "".join(f"{name if n == 0 else 100 + step * n},{line}\n" for n, line in enumerate(lines))
    assert [feature.name for feature in imported(text).scene.features] == ["x", "y"]


def test_views_and_groups_are_guessed():
    digits = load_scene(DATA / "mfeat.csv.gz", labels=["digit"])
    assert {v.name: len(v.features) for v in digits.views} == {
        "fou": 76,
        "fac": 216,
        "kar": 64,
        "pix": 240,
        "zer": 47,
        "mor": 6,
    }
    assert guess_views(MEASUREMENTS) == MEASUREMENTS
    assert set(guess_views([str(wavelength) for wavelength in range(0, 3000, 5)])) == {"all features"}
    vowels = load_scene(DATA / "peterson_barney.csv", labels=["type", "vowel"])
    assert ([label.name for label in vowels.labels], vowels.points.group_name) == (["type", "vowel"], "speaker")


def test_the_plot_opens_on_a_plane_for_each_label_with_two_telling_features_in_reserve():
    plane = imported(CLEAN, labels=["species", "sex"], features=MEASUREMENTS).scene.plane
    assert (len(plane.by_label), plane.surface, plane.axes) == (2, True, ((2, 3),))
    assert imported(CLEAN, features=MEASUREMENTS[:2]).scene.plane == Plane()


def test_a_column_of_names_can_be_a_feature():
    scene = imported(CLEAN, labels=["species"], features=["bill_*", "island"]).scene
    assert [(view.name, len(view.features)) for view in scene.views][-1] == ("island", 3)
    new = read_table(TableFile("n", b"ISLAND,bill_depth_mm,bill_length_mm\ndream,1.5,2.5\n,,3\n,,\n"))
    np.testing.assert_equal(feature_rows(scene.features, new), [[2.5, 1.5, 0, 1, 0], [3] + [np.nan] * 4, [np.nan] * 5])


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("", "empty"),
        ("a,b,c\n", "no rows"),
        (bytes(range(256)) * 9, "not a table"),
        (gzip.compress(CLEAN.encode())[:500], "damaged gzip"),
        (b"PK\x03\x04 and no more", "workbook"),
        (CLEAN.replace("39.5,17.4", "39.5kg,17.4"), "Row 3, column “bill_length_mm”: “39.5kg” is not a number"),
        (CLEAN.replace("\n", "\n\n").replace("39.5,17.4", "inf,17.4"), "Row 5, column “bill_length_mm”"),
        (CLEAN.replace("39.5,17.4", "39,5,17.4"), "Row 3 .* too many cells"),
        (CLEAN + "a,b,1,2,3,4,male,5,6\n", "Row 346 .* 9 cells"),
        (CLEAN.replace("Adelie,Torgersen,39.5", '"Adelie,Torgersen,39.5'), "quot"),
        (joined(ROWS, " "), "Row 5 .* too few cells"),
        ("x;y;kind\n" + "1.234;5;a\n2.345;7;b\n" * 5, "Row 2, column “x”: “1.234” could be 1.234 or 1234"),
        ("x\ty\tkind\n" + "-850\t5\ta\n-2.345\t7\tb\n" * 5, "“-2.345” could be -2.345 or -2345"),
        ("x;y;kind\n" + "850;5;a\n920;7;b\n" * 150 + "2.345;7;b\n", "Row 302, column “x”: “2.345” could be"),
        ("x\ty\tkind\n" + "850\t5\ta\n2.345\t7\tb\n" * 5, "Row 3, column “x”: “2.345” could be 2.345 or 2345"),
        ("x;y;kind\n" + "1,234;5;a\n2,345;7;b\n" * 5, "Row 2, column “x”: “1,234” could be 1234 or 1.234"),
        (small("a" * 9), "label column"),
        ("kind\n" + "a\nb\n" * 5, "Choose a feature"),
        (b"\x89HDF\r\n\x1a\n", "an HDF5 file, which Classifuse does not read"),
        (b"\x80\x04\x95", "a Python pickle"),
    ],
    ids=lambda value: value if len(value) < 60 else "",
)
def test_a_bad_table_gets_a_message_that_names_the_cause(content, words):
    with pytest.raises(ClassifuseError, match=words):
        imported(content)


def test_reading_reports_progress_and_can_be_cancelled():
    job = Job(lambda stage, fraction: stage == "Reading rows" and fraction > 0.2 and job.cancel())
    with job.running(), pytest.raises(Cancelled):
        read_table(TableFile("t.csv", (CLEAN + CLEAN.partition("\n")[2] * 99).encode()))


def test_the_decimal_mark_can_be_given():
    assert imported("x;y;kind\n" + "1,234;5;a\n2,345;7;b\n" * 5, {"decimal": ","}).scene.points.x.array[0, 0] == 1.234


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: "x,y,k\n" + "1,2,a\n" * 2_000_001, "2,000,000"),
        (lambda: gzip.compress(b"1,2,a\n" * 3_000_000, 1) * 40, "2,000,000"),
        (
            lambda: (
                ",".join(f"c{i}" for i in range(10_002)) + "\n" + "".join("0.5," * 10_001 + c + "\n" for c in "abab")
            ),
            "10,000",
        ),
        (lambda: "x,y,label\n" + "".join(f"0.5,1.5,c{i}\n" for i in range(201)) * 2, "limit is 200"),
    ],
)
def test_input_past_the_limits_is_refused(make, words):
    with pytest.raises(ClassifuseError, match=words):
        imported(make(), labels=["label"] if "200" in words else None)


def test_a_stray_far_cell_in_a_workbook_is_refused_before_it_is_allocated():
    book, stream = openpyxl.Workbook(), io.BytesIO()
    book.active["A1"] = book.active["XFD1048576"] = 1
    book.save(stream)
    with pytest.raises(ClassifuseError, match="100,000,000"):
        imported(stream.getvalue())


def test_exported_text_stays_text_and_reads_back():
    names = ["=1+1", "+SUM(A1)", "@x", "-1", "名詞", 'a,"b"']
    scene = rename_feature(design([(k, k % 2) for k in range(6)], count=4), 0, "=cmd()")
    for class_id, name in enumerate(names):
        scene = change_class(scene, 0, class_id, name=name)
    for content in (samples_csv(scene), sample_predictions_csv(scene)):
        cells = {cell for row in csv.reader(io.StringIO(content.decode("utf-8-sig"))) for cell in row}
        assert {"'=1+1", "'+SUM(A1)", "'@x", "-1", "名詞", "'=cmd()"} <= cells
        assert not any(cell.startswith(("=", "+", "@")) for cell in cells)
    back = imported(samples_csv(scene)).scene
    assert set(back.labels[0].names) == set(names) and back.features[0].name == "=cmd()"
    np.testing.assert_allclose(samples(back).x, samples(scene).x, rtol=1e-14)


@pytest.mark.parametrize("title", ["", "Outputs of two models,,,,\n"])
@pytest.mark.parametrize("filled", [range(6), range(300, 400)])
def test_columns_that_are_empty_for_hundreds_of_rows_keep_their_names(tmp_path, title, filled):
    rows = [f"{'ab'[n % 2]},{n % 7}.5,{n % 11}.25," + (f"{n}.5,{n % 5}.5" if n in filled else ",") for n in range(400)]
    (path := tmp_path / "t.csv").write_text(title + "class,p,q,r,s\n" + "\n".join(rows))
    scene = load_scene(path)
    assert [feature.name for feature in scene.features] == list("pqrs") and scene.n_samples == 400


@pytest.mark.parametrize(
    ("rows", "reading", "expected"),
    [
        ("850;5;a\n2.345;7;b\n" * 5, {"decimal": ","}, [850, 2345]),
        ("850;5;a\n2.345;7;b\n" * 5, {"decimal": "."}, [850, 2.345]),
        ("850;5.5;a\n2.345;7;b\n" * 5, {}, [850, 2.345]),
        ("850;5;a\n2.345;7;b\n" * 150 + "1.5;7;b\n", {}, [850, 2.345]),
        ("850;5;a\n2.345;7;b\n" * 150 + "1,5;7;b\n", {}, [850, 2345]),
        ("1.234,5,a\n2.345,7,b\n" * 5, {}, [1.234, 2.345]),
        ("0,5,a\n2.345,7,b\n" * 5, {}, [0, 2.345]),
        ("850,5,a\n920,7,b\n" * 150 + "2.5,7,b\n", {}, [850, 920]),
        ("".join(f"{850 + 70 * n % 1300};{n * 7 % 19};{1 + n % 2}.000\n" for n in range(60)), {}, [850, 920]),
    ],
    ids=[
        "told comma",
        "told point",
        "another column",
        "late point",
        "late comma",
        "plain",
        "zeros",
        "late half",
        "classes",
    ],
)
def test_three_digits_after_a_point_are_read_as_the_rest_of_the_file_shows(rows, reading, expected):
    header = "x;y;kind\n" if ";" in rows else "x,y,kind\n"
    assert imported(header + rows, reading).scene.points.x.array[:2, 0].tolist() == expected

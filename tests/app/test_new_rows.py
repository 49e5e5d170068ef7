"""New rows are read as the training rows were, and predictions keep their ids."""

import io
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
import pytest
from helpers import DATA
from msgspec.structs import replace
from sklearn.neighbors import KNeighborsClassifier

from classifuse.core import load_scene, save_scene
from classifuse.core.base.errors import ClassifuseError
from classifuse.core.export.script import python_script
from classifuse.core.export.tables import sample_predictions_csv
from classifuse.core.models.classifiers.catalogue import classifier_choice
from classifuse.core.models.registry import method_choice
from classifuse.core.scene.recipe import Recipe
from classifuse.core.scene.structure import rename_feature

ROLES = ("--labels", "kind", "--features", "length,width,winged")


@pytest.fixture
def table(cli):
    random, kind = np.random.default_rng(0), np.arange(60) % 2
    table = pd.DataFrame(
        {
            "id": [f"00{n}" for n in range(60)],
            "length": [f"{value:.1f} mm" for value in 40 + 10 * kind + random.standard_normal(60)],
            "width": (4.5 + kind + 0.1 * random.standard_normal(60)).round(2),
            "winged": np.where(kind == (np.arange(60) % 10 > 0), "yes", "no"),
            "kind": np.array(["a", "b"])[kind],
        }
    )
    table.to_csv("train.csv", index=False)
    return table


def predicted(cli, new, **saving):
    new.to_csv("new.csv", index=False, **saving)
    status, output, errors = cli("predict", "train.csv", "new.csv", *ROLES)
    assert status == 0, errors
    return pd.read_csv(io.StringIO(output), dtype={"id": str})


@pytest.mark.parametrize("count", [1, 2, 5])
def test_a_small_batch_is_predicted_as_in_a_large_one_and_keeps_its_ids(cli, table, count):
    everything = predicted(cli, table)
    assert everything["id"].tolist() == table["id"].tolist() and (everything["kind"] == table["kind"]).all()
    pd.testing.assert_frame_equal(predicted(cli, table[:count]), everything[:count])


@pytest.mark.parametrize(("column", "cell"), [("winged", "Y"), ("length", "4.98 cm")])
def test_another_spelling_or_unit_is_an_error_that_names_the_column(cli, table, column, cell):
    new = table[:3].assign(**{column: cell})
    new.to_csv("new.csv", index=False)
    status, _, errors = cli("predict", "train.csv", "new.csv", *ROLES)
    assert status != 0 and f"“{column}”" in errors.splitlines()[-1] and cell in errors
    assert cli("fit", "train.csv", *ROLES, "-o", "model.joblib")[0] == 0
    with pytest.raises(ClassifuseError, match=column):
        joblib.load("model.joblib").predict(new)


def test_a_saved_model_reads_units_as_in_training(cli, table):
    assert cli("fit", "train.csv", *ROLES, "-o", "model.joblib")[0] == 0
    assert joblib.load("model.joblib").predict(table[:2]).tolist() == ["a", "b"]


@pytest.mark.parametrize(("decimal", "separator"), [(".", ","), (".", ";"), (",", ";")])
def test_a_number_that_could_be_thousands_is_read_with_the_training_tables_mark(cli, table, decimal, separator):
    table.assign(length=40.5).to_csv("train.csv", index=False, sep=separator, decimal=decimal)
    new = table[:1].assign(length="40", width=f"4{decimal}480")
    assert predicted(cli, new, sep=separator)["kind"].tolist() == ["a"]


def test_a_renamed_feature_still_takes_its_source_column(cli, table):
    scene = rename_feature(load_scene("train.csv", labels=["kind"]), 1, "breadth")
    save_scene(scene, "scene.json")
    assert cli("fit", "scene.json", "-o", "model.joblib")[0] == 0
    exec(python_script(scene, "scene.json"), names := {})
    for model in (joblib.load("model.joblib"), names["model"]):
        assert (model.predict(table).ravel() == table["kind"]).all()


def test_predictions_for_the_training_rows_are_held_out_and_say_so(cli, table):
    random = np.random.default_rng(0)
    noise = table[["id", "kind"]].assign(x=random.standard_normal(60), y=random.standard_normal(60))
    noise.to_csv("noise.csv", index=False)
    nearest = Recipe(method_choice("concatenation"), classifier_choice("knn", k=1))
    scene = replace(load_scene("noise.csv"), recipe=nearest)
    rows = pd.read_csv(io.BytesIO(sample_predictions_csv(scene)), dtype={"id": str})
    assert rows["id"].tolist() == table["id"].tolist() and rows["held out in"].nunique() == 5
    for _, test in rows.groupby("held out in"):
        train = rows.drop(test.index)
        spread = train[["x", "y"]].std()
        oracle = KNeighborsClassifier(1).fit(train[["x", "y"]] / spread, train["kind"])
        assert (oracle.predict(test[["x", "y"]] / spread) == test["predicted kind"]).all()


def test_an_output_that_is_the_input_under_another_name_is_refused(cli, table):
    Path("TRAIN-too.csv").hardlink_to("train.csv")  # as a name in another letter case is, on some disks
    before = Path("train.csv").read_bytes()
    status, _, errors = cli("evaluate", "train.csv", *ROLES, "-o", "TRAIN-too.csv")
    assert status != 0 and "is an input" in errors and Path("train.csv").read_bytes() == before


def test_saving_a_model_that_holds_its_rows_says_so(cli, table):
    assert "training rows" in cli("fit", "train.csv", *ROLES, "--classifier", "knn", "-o", "m.joblib")[2]
    assert "training rows" not in cli("fit", "train.csv", *ROLES, "-o", "m.joblib")[2]


def test_a_table_with_several_labels_starts_on_shared_structure():
    assert load_scene(DATA / "penguins.csv", labels=["species", "sex"]).recipe.method.name == "shared-structure"
    assert load_scene("matrix").recipe.method.name == "complementary"


def test_three_decimals_that_were_read_as_such_in_training_are_no_question_in_new_rows(cli):
    Path("train.csv").write_text(
        "x,y,kind\n" + "".join(f"{1 + n % 2}.{101 + n},{n % 5},{'ab'[n % 2]}\n" for n in range(40))
    )
    Path("new.csv").write_text("x,y\n2,1\n2.145,1\n1.134,1\n")
    status, output, errors = cli("predict", "train.csv", "new.csv")
    assert status == 0, errors
    assert pd.read_csv(io.StringIO(output))["kind"].tolist() == list("bba")

import gzip
import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import DATA
from PIL import Image

from classifuse.app.cli import progress
from classifuse.app.cli.parser import EXAMPLES
from classifuse.core import load_scene
from classifuse.core.display.look import LIGHT
from classifuse.core.scene.file import encode_scene

PENGUINS = DATA / "penguins.csv"


def test_examples_are_listed_name_first(cli):
    names = [line.split()[0] for line in cli("examples")[1].splitlines()]
    assert {"product-rule", "matrix", "cluster", "penguins", "vowels", "digits"} <= set(names)


@pytest.mark.parametrize("command", [[], *([name] for name in EXAMPLES)])
def test_help_shows_examples(cli, command):
    status, output, _ = cli(*command, "--help")
    assert status == 0 and "examples:\n  classifuse" in output


def test_render_draws_both_labels_of_a_table(cli):
    columns = ["--labels", "species,sex", "--features", "bill_length_mm,bill_depth_mm"]
    status, _, notes = cli("render", PENGUINS, *columns, "-o", "out.png", "--size", "801x403")
    image = np.array(Image.open("out.png").convert("RGB")).astype(int)
    assert status == 0 and image.shape == (403, 801, 3) and "11 rows left out" in notes
    for label, half in zip(load_scene("penguins").labels, np.array_split(image, 2, axis=1)):
        assert all((np.abs(half - fill).max(axis=2) < 3).mean() > 0.03 for fill in LIGHT.fills(label))


def test_render_takes_methods_parameters_layers_and_style(cli):
    methods = ["--method", "complementary:beta=0.1,hierarchical:first=c", "--classifier", "lda:L=1"]
    assert (
        cli("render", "matrix", *methods, "--layers", "bayes,no-samples", "--style", "letters", "-o", "a.svg")[0] == 0
    )
    assert all(
        text in Path("a.svg").read_text("utf-8") for text in ("(d) c: Hierarchical, c first", "β=0.1", "Bayes boundary")
    )
    assert cli("render", "cluster", "--method", "separated", "--size", "200x99", "-o", "a.png")[0] == 0
    assert load_scene("a.png").recipe.method.name == "separated"


def test_evaluate_is_the_same_for_a_resaved_table_and_holds_results_alone(cli):
    pd.read_csv(PENGUINS).to_csv("other.txt", sep=";", decimal=",", na_rep="NA", encoding="utf-16")
    first, second = (cli("evaluate", source, "--json", "--repeats", "1")[1] for source in (PENGUINS, "other.txt"))
    assert first == second and "penguins" not in first
    scores = [method["accuracy"] for method in json.loads(first)["methods"]]
    assert scores == sorted(scores, reverse=True) and 0.9 < scores[0] <= 1


def test_evaluate_finds_the_six_views_of_mfeat(cli):
    options = ["--labels", "digit", "--json", "--method", "product", "--folds", "2", "--repeats", "1"]
    result = json.loads(cli("evaluate", DATA / "mfeat.csv.gz", *options)[1])
    assert (
        list(result["views"])
        == list(result["fusion"]["cost_of_leaving_out"])
        == ["fou", "fac", "kar", "pix", "zer", "mor"]
    )


def test_a_split_column_and_a_second_table_give_the_same_test(cli):
    table = pd.read_csv(PENGUINS).assign(split=lambda t: np.where(t["year"] == 2009, "Test", "train"))
    table.to_csv("both.csv", index=False)
    for name, part in table.groupby("split"):
        part.iloc[:, ::-1].to_csv(f"{name}.csv", index=False)
    common = ["--labels", "species", "--features", "bill_length_mm,bill_depth_mm", "--json", "--priors", "equal"]
    one, other = (
        json.loads(cli("evaluate", *source, *common)[1])
        for source in (["both.csv", "--split", "split"], ["train.csv", "--test", "Test.csv"])
    )
    assert one == other and (one["protocol"]["kind"], one["protocol"]["n_test"]) == ("held-out", 119)


def test_predict_answers_for_every_row(cli):
    Path("new.csv").write_text(
        "BODY_MASS_G,bill_depth_mm,note,bill_length_mm,flipper_length_mm\n5700,16,a,50,230\n,,,,\nNA,18,c,36,\n"
    )
    assert cli("predict", "penguins", "new.csv", "-o", "out.csv")[0] == 0
    answers = pd.read_csv("out.csv")
    assert answers["species"][[0, 2]].tolist() == ["Gentoo", "Adelie"] and len(answers) == 3
    np.testing.assert_allclose(answers.filter(like="P(sex").sum(axis=1), 1)


def test_sweep_writes_curves_and_long_work_shows_progress(cli, monkeypatch):
    monkeypatch.setattr(progress, "PATIENCE", 0)
    status, _, errors = cli("sweep", "vowels", "--values", "3,10", "--repeats", "1", "-o", "c.csv", "-o", "c.pdf")
    curves = pd.read_csv("c.csv").pivot(index="method", columns="samples", values="error")
    assert status == 0 and "Sweeping" in errors and Path("c.pdf").read_bytes().startswith(b"%PDF")
    assert len(curves) == 5 and (curves[10] < curves[3]).all() and curves[3].idxmin() == "Shared structure (ours)"


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["render", "matrx", "-o", "a.png"], "Did you mean “matrix”"),
        (["render", "matrix", "-o", "a.gif"], ".png, .pdf, .svg"),
        (["render", "matrix", "-o", "a.png", "--size", "9000x10"], "8,192"),
        (["render", "matrix", "-o", "a.png", "--size", "big"], "1600x1200"),
        (["render", "matrix", "-o", "a.png", "--style", "font_size=40", "--style", "width=30"], "too small"),
        (["render", "matrix", "-o", "nowhere/a.png"], "no folder"),
        (["render", "matrix", "-o", "a.png", "--method", "sum"], "needs one label"),
        (["render", "penguins", "-o", "a.png", "--method", "bayes"], "true distribution"),
        (["render", "matrix"], "-o"),
        (["evaluate", PENGUINS, "--labels", "specis"], "Did you mean “species”"),
        (["evaluate", PENGUINS, "--labels", "body_mass_g"], "looks like a measurement"),
        (["evaluate", "matrix", "--classifier", "knn:k=0"], "k must be"),
        (["evaluate", "matrix", "--folds", "1"], "folds must be"),
        (["evaluate", "product-rule", "--priors", "A=1"], "A=N,B=N,C=N"),
        (["predict", "vowels", PENGUINS], "“f0”"),
        (["predict", "penguins", PENGUINS, "-o", PENGUINS], "overwritten"),
        (["sweep", "matrix", "--values", "a"], "list of numbers"),
        (["draw", "matrix"], "no command"),
    ],
)
def test_a_mistake_gives_one_message_and_status_2(cli, arguments, words):
    status, output, errors = cli(*arguments)
    assert (status, output) == (2, "") and words in errors and errors.count("classifuse: ") == 1
    assert not list(Path().iterdir())


@pytest.mark.skipif(sys.platform != "linux", reason="caps memory through the resource module")
def test_input_past_the_limits_is_refused_under_a_cap_on_memory_and_time(tmp_path):
    (tmp_path / "rows.gz").write_bytes(gzip.compress(b"1,2,a\n" * 1_000_000) * 2000)
    (tmp_path / "cells.gz").write_bytes(gzip.compress((b"1," * 1999 + b"a\n") * 1000) * 2000)
    (tmp_path / "many.json").write_bytes(
        encode_scene(load_scene("matrix")).replace(b'"count":50', b'"count":50000000000')
    )
    caps = "import resource as r; r.setrlimit(r.RLIMIT_DATA, (1_500_000_000,) * 2); r.setrlimit(r.RLIMIT_CPU, (20, 20))"
    for path in tmp_path.iterdir():
        finished = launch(caps, ["evaluate", str(path)], OPENBLAS_NUM_THREADS="1")
        assert finished.returncode == 2 and "The limit is" in finished.stderr, path.name


def launch(prelude="", arguments=(), **settings):
    environment = {k: v for k, v in os.environ.items() if k not in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")}
    code = f"import sys; {prelude}\nfrom classifuse.app.cli import main; sys.exit(main({list(arguments)}))"
    return subprocess.run([sys.executable, "-c", code], env=environment | settings, capture_output=True, text=True)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
def test_without_a_display_or_a_library_there_is_advice_and_no_abort(tmp_path):
    lacking = "from classifuse.app import system; system.DEBIAN_PACKAGES['libabsent.so'] = 'libabsent1';"
    for finished, words in (
        (launch(), "no display"),
        (launch(QT_QPA_PLATFORM="absent"), "Qt cannot start"),
        (launch(lacking + "sys.modules['PySide6.QtWidgets'] = None", QT_QPA_PLATFORM="offscreen"), "apt-get install"),
    ):
        assert finished.returncode == 2 and words in finished.stderr and "Traceback" not in finished.stderr
    assert launch("sys.modules['PySide6'] = None", ["render", "matrix", "-o", str(tmp_path / "a.pdf")]).returncode == 0

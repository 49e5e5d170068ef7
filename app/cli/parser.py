"""The commands, their options and their help."""

import argparse
import csv
from collections.abc import Callable
from pathlib import Path
from typing import Any, NoReturn

from ... import __version__
from ...core.evaluation.metric import RANKED_BY
from ...core.evaluation.protocol import PARAMS
from ...core.evaluation.quantities import QUANTITIES
from ...core.models.classifiers.catalogue import CLASSIFIERS
from ...core.models.registry import METHODS
from ...core.scene.settings import FIGURE_PARAMS, LAYER_PARAMS
from . import commands
from .inputs import DECIMAL_NAMES, SEPARATOR_NAMES

SOURCE = "an example's name, a scene file, an exported PNG, a table, or the truth and a table for each model or sensor"

FIGURES = ".png, .svg, .pdf, .eps or .tiff"

OVERVIEW = """\
commands (each has its own --help):
  classifuse [SOURCE]                       open the window
  classifuse examples                       list the examples
  classifuse render SOURCE -o FILE          draw a .png, .svg, .pdf, .eps or .tiff
  classifuse animate SOURCE --vary NAME     play a setting, as a .gif or numbered frames
  classifuse evaluate SOURCE                rank every method that applies
  classifuse curves SOURCE -o FILE          ROC, precision-recall, reliability and rejection
  classifuse predict SOURCE TABLE -o FILE   label new rows
  classifuse sweep SOURCE --vary NAME       error curves over repeated draws
  classifuse fit SOURCE -o FILE             save a fitted scikit-learn pipeline

examples:
  classifuse matrix
  classifuse birds.csv --labels species,sex
  classifuse evaluate truth.csv resnet.csv vit.csv
"""

COMMANDS = {
    "render": commands.render,
    "animate": commands.animate,
    "evaluate": commands.evaluate,
    "curves": commands.curves,
    "predict": commands.predict,
    "sweep": commands.sweep,
    "fit": commands.fit,
    "examples": commands.examples,
}

EXAMPLES = {
    "render": """\
  classifuse render matrix -o matrix.pdf
  classifuse render product-rule --method sum --size 1600x1200 -o sum.png
  classifuse render matrix --method complementary:beta=0.1,combined --classifier lda:dimensions=1 -o grid.svg
  classifuse render penguins.csv --labels species,sex --features bill_length_mm,bill_depth_mm -o out.png""",
    "animate": """\
  classifuse animate matrix --vary rounds -o rounds.gif
  classifuse animate noisy-views --vary noise --values 0,0.1,0.2,0.3 --size 1280x720 -o frame.png""",
    "evaluate": """\
  classifuse evaluate vowels
  classifuse evaluate mfeat.csv.gz --labels digit --json
  classifuse evaluate truth.csv resnet.csv vit.csv --id image --metric log_loss
  classifuse evaluate speech.xlsx --labels vowel --group speaker --classifier lda,qda,knn:k=9 -o table.tex""",
    "curves": """\
  classifuse curves models --class 8 -o curves.pdf -o curves.csv
  classifuse curves truth.csv resnet.csv vit.csv --method learned-product,sum --reject 0.9 -o curves.png""",
    "predict": """\
  classifuse predict truth.csv resnet.csv vit.csv --new test/resnet.csv test/vit.csv -o answers.csv
  classifuse predict penguins new_birds.csv -o answers.csv
  classifuse predict train.csv new.csv --labels species --method sum -o answers.csv""",
    "sweep": """\
  classifuse sweep vowels --vary samples --values 2,3,5,10,20 -o curves.pdf -o curves.csv
  classifuse sweep curse --vary correlation --method product,concatenation --jobs 2""",
    "fit": "  classifuse fit birds.csv --labels species,sex --method shared-structure -o model.joblib",
    "examples": "  classifuse examples",
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"classifuse: {message}. See `{self.prog} --help`.\n")


def _names(text: str) -> list[str]:
    """Names between commas. One that holds a comma goes in double quotes."""
    return [name.strip() for name in next(csv.reader([text], skipinitialspace=True), []) if name.strip()]


def _source_options(parser: argparse.ArgumentParser) -> None:
    several: dict[str, Any] = {"type": _names, "action": "extend"}
    model = parser.add_argument_group("the model (give parameters as NAME:PARAMETER=VALUE)")
    model.add_argument("--method", metavar="NAME", help=", ".join(METHODS), **several)
    model.add_argument("--classifier", metavar="NAME", help=", ".join(CLASSIFIERS), **several)
    model.add_argument("--priors", metavar="P", action="append", help="observed, equal, or A=0.9,B=0.1; once a label")
    model.add_argument("--class", dest="focus", metavar="NAME", help="the class in question, for curves and thresholds")
    model.add_argument("--threshold", type=float, metavar="P", help="choose that class where it is this probable")
    model.add_argument("--reject", type=float, metavar="P", help="give no class where none is this probable")
    table = parser.add_argument_group("tables (what is not given is guessed, and reported on standard error)")
    table.add_argument("--labels", metavar="A,B", help="the columns to predict", **several)
    table.add_argument(
        "--features", metavar="X,Y", help="the columns to predict from; patterns such as 'f*'", **several
    )
    table.add_argument("--view", metavar="X,Y", type=_names, action="append", help="one view's columns; repeat it")
    table.add_argument("--id", metavar="COLUMN", help="names the rows, and joins several files; none: by position")
    table.add_argument("--group", metavar="COLUMN", help="rows that stay together in every split, or none")
    table.add_argument("--split", metavar="COLUMN", help="a column of train and test, instead of folds")
    table.add_argument(
        "--test", metavar="TABLE", action="append", help="to test on, instead of folds; once for each file"
    )
    table.add_argument("--sheet", metavar="NAME", help="of a workbook; by default the largest")
    table.add_argument("--encoding", metavar="NAME", help="such as utf-8 or cp1252")
    table.add_argument("--separator", choices=SEPARATOR_NAMES)
    table.add_argument("--decimal", choices=DECIMAL_NAMES, help="the decimal mark")
    table.add_argument("--header", action=argparse.BooleanOptionalAction, help="whether a row names the columns")
    table.add_argument("--case", choices=("merge", "keep"), help="for classes that differ only in case")
    table.add_argument("--na", choices=("class", "missing"), help="what NA or None means among classes")
    table.add_argument("--sentinel", choices=("missing", "value"), help="what a lone number such as -999 means")


def _protocol_options(parser: argparse.ArgumentParser) -> None:
    for param in PARAMS:
        parser.add_argument(f"--{param.name}", type=int, default=param.default, metavar="N", help=param.help)
    parser.add_argument(
        "--jobs", type=int, default=1, metavar="N", help="processes to use; results do not depend on it"
    )


def _figure_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--size", metavar="WxH", help="in pixels; by default the scene's figure style")
    style = "set the figure style: " + ", ".join(param.name for param in FIGURE_PARAMS)
    parser.add_argument("--style", action="append", default=[], metavar="NAME=VALUE", help=style)
    parser.add_argument("--panel-title", action="append", metavar="TEXT", help="once for each panel, in order")


def _plot_options(parser: argparse.ArgumentParser, *shows: str) -> None:
    _figure_options(parser)
    layers = "turn layers on, or off with no-: " + ", ".join(param.name for param in LAYER_PARAMS)
    parser.add_argument("--layers", type=_names, default=[], metavar="A,no-B", help=layers)
    parser.add_argument("--show", choices=("single", "compare", *shows), help="by default, as saved")


def _command(name: str, run: Callable[[argparse.Namespace], None]) -> argparse.ArgumentParser:
    layout = argparse.RawDescriptionHelpFormatter
    parser = _Parser(f"classifuse {name}", None, run.__doc__, f"examples:\n{EXAMPLES[name]}", formatter_class=layout)
    parser.set_defaults(run=run, new=[], draws_regions=name in ("render", "animate"))
    if name == "examples":
        return parser
    parser.add_argument("sources", metavar="SOURCE", nargs="+", help=SOURCE)
    outputs: dict[str, Any] = {"metavar": "FILE", "action": "append", "default": []}
    if name == "render":
        parser.add_argument("-o", "--output", required=True, help=FIGURES, **outputs)
        _plot_options(parser, "confusion")
    elif name == "animate":
        settings = f"{', '.join(QUANTITIES)}, weight, reject, or any numeric parameter of the method or the classifier"
        parser.add_argument("--vary", required=True, metavar="NAME", help=settings)
        parser.add_argument("--values", default="", metavar="A,B", help="one for each frame")
        parser.add_argument("-o", "--output", required=True, help="NAME.gif; or NAME.png for NAME-001.png…", **outputs)
        _plot_options(parser)
    elif name == "evaluate":
        parser.add_argument("--json", action="store_true", help="print JSON and not a table")
        parser.add_argument("--metric", choices=RANKED_BY.options, default=RANKED_BY.default, help=RANKED_BY.help)
        parser.add_argument("-o", "--output", help="also write .csv, .md, .tex, .json or .txt", **outputs)
        _protocol_options(parser)
    elif name == "curves":
        parser.add_argument("-o", "--output", help=f".csv, {FIGURES}; may be repeated", **outputs)
        _figure_options(parser)
    elif name == "predict":
        new_rows = "the new rows, if they are not simply the last file, or the last one for each model"
        parser.add_argument("--new", metavar="TABLE", nargs="+", action="extend", help=new_rows)
        parser.add_argument("-o", "--output", help="a CSV file; by default standard output", **outputs)
    elif name == "sweep":
        parser.add_argument("--vary", choices=QUANTITIES, default="samples", help="by default, samples per class")
        parser.add_argument("--values", default="", metavar="A,B", help="the values to try")
        parser.add_argument("-o", "--output", help=f".csv, {FIGURES}; may be repeated", **outputs)
        _protocol_options(parser)
        _figure_options(parser)
    else:
        parser.add_argument("-o", "--output", required=True, help="for joblib.load", **outputs)
    _source_options(parser)
    return parser


def parse(arguments: list[str]) -> argparse.Namespace:
    if arguments and arguments[0] in COMMANDS:
        return _command(arguments[0], COMMANDS[arguments[0]]).parse_intermixed_args(arguments[1:])
    layout = argparse.RawDescriptionHelpFormatter
    usage = "classifuse [COMMAND] [SOURCE] [options]"
    parser = _Parser("classifuse", usage, "See how classifiers combine.\n\n" + OVERVIEW, formatter_class=layout)
    parser.add_argument("sources", metavar="SOURCE", nargs="*", help=SOURCE)
    parser.add_argument(
        "--version", action="version", version=f"classifuse {__version__}", help="show the version and exit"
    )
    parser.set_defaults(run=commands.window, new=[], draws_regions=True)
    _source_options(parser)
    options = parser.parse_intermixed_args(arguments)
    if len(options.sources) > 1 and not Path(options.sources[0]).suffix and not Path(options.sources[0]).exists():
        parser.error(f"there is no command “{options.sources[0]}”; choose from {', '.join(COMMANDS)}")
    return options

"""The classifiers that a scene, the window and the command line can name."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from ...base.limits import CLASSES
from ...base.params import Param, resolve
from ...base.registry import Registry
from ...base.values import Params
from ..specification import Choice, EstimatorChoice, with_params
from . import trainers
from .base import Classifier
from .blackbox import BlackBox
from .gaussian import Gaussian
from .given import SCALES, Given
from .kernel import KernelRidge
from .users import UsersClassifier

GAUSSIAN_COST = 8


@dataclass(frozen=True)
class ClassifierKind:
    name: str
    title: str
    summary: str
    make: Callable[..., Classifier]  # takes the parameters by name
    params: tuple[Param, ...] = ()
    cost: float = GAUSSIAN_COST  # rough nanoseconds for one point and class
    gaussian: bool = False  # needs only means and covariances, so it can take true parameters
    thread_safe: bool = True  # several threads may ask a fitted one for scores at once
    keeps_rows: bool = False  # a fitted one may hold training rows
    holds_out: bool = False  # it reports on its training rows without inner folds
    plugin: str = ""


SHRINKAGE = Param(
    "shrinkage",
    "Shrinkage",
    "auto",
    "Automatic: pull the covariances towards a simpler shape, as far as the samples call for. "
    "None: the textbook estimate, which fails when the samples barely outnumber the features.",
    options={"auto": "Automatic", "none": "None (textbook)"},
    phrases={"none": "textbook"},
)
DIMENSIONS = Param(
    "dimensions",
    "Discriminant dimensions (L)",
    0,
    "Project onto this many of Fisher's leading directions first.",
    high=CLASSES.most - 1,
    symbol="L",
    track="L",
    zero="All",
)
_C = Param("c", "Flexibility (C)", 1.0, "Larger values fit the samples more closely.", 1e-3, 1e3, symbol="C")
_K = Param("k", "Neighbours (k)", 5, "How many of the nearest samples vote.", 1, 200, symbol="k")
_GAMMA = Param("gamma", "Locality (γ)", 1.0, "Larger values give wigglier boundaries.", 1e-3, 1e3, symbol="γ")
_DEPTH = Param("depth", "Greatest depth", 0, "The most splits on any path.", 0, 50, symbol="depth", zero="Any")
_LEAF = Param("leaf", "Smallest leaf", 3, "The fewest samples in a leaf.", 1, 1000, symbol="leaf")
_TREES = Param("trees", "Trees", 50, "How many trees vote.", 1, 1000, symbol="trees")
_ROUNDS = Param(
    "rounds",
    "Rounds",
    100,
    "Each adds one small tree for every class.",
    1,
    2000,
    symbol="rounds",
    track="boosting-rounds",
)
_SCALE = Param("scale", "Values", "auto", "What the columns hold.", options=SCALES)
_LONE = Param(
    "lone",
    "A lone column",
    "auto",
    "With two classes, one column is enough. Unless its name says otherwise, it is for the second.",
    options={"auto": "Judge by its name", "first": "Is for the first class", "second": "Is for the second class"},
)
_UNITS = Param("units", "Hidden units", 16, "The size of the one hidden layer.", 1, 512, symbol="units")
_EPOCHS = Param("epochs", "Epochs", 100, "Passes over the samples.", 1, 5000, symbol="epochs")


def _gaussian(name: str, covariance: str, title: str, summary: str, *params: Param) -> ClassifierKind:
    return ClassifierKind(name, title, summary, partial(Gaussian, covariance), (*params, SHRINKAGE), gaussian=True)


# A rough picture during a drag stops these classifiers early.
ROUGH = {"forest": {"trees": 10}, "boosting": {"rounds": 10}, "mlp": {"epochs": 15}}


def roughened(choice: Choice) -> Choice:
    limits = ROUGH.get(choice.name, {})
    return with_params(choice, {name: min(choice.params.get(name, most), most) for name, most in limits.items()})


def _trained_by(trainer: Callable[..., Any], compares_rows: bool = False) -> Callable[..., Classifier]:
    return lambda **params: BlackBox(partial(trainer, **params), compares_rows)


CLASSIFIERS = Registry(
    "classifier",
    (
        _gaussian("lda", "pooled", "Fisher's linear discriminant", "Gaussians that share one covariance.", DIMENSIONS),
        _gaussian("qda", "full", "Gaussian, full covariance", "Each class has its own covariance."),
        _gaussian("diagonal", "diagonal", "Gaussian, diagonal", "Each class has a spread along each feature."),
        _gaussian("isotropic", "isotropic", "Gaussian, isotropic", "Each class has one spread, in any direction."),
        ClassifierKind(
            "logistic",
            "Logistic regression",
            "Straight boundaries, fitted directly.",
            _trained_by(trainers.logistic),
            (_C,),
            cost=20,
        ),
        ClassifierKind(
            "knn",
            "Nearest neighbours",
            "The nearest samples vote.",
            _trained_by(trainers.knn, compares_rows=True),
            (_K,),
            cost=600,
            keeps_rows=True,
        ),
        ClassifierKind(
            "svm",
            "Support vector machine",
            "A Gaussian kernel, calibrated.",
            _trained_by(trainers.svm, compares_rows=True),
            (_C, _GAMMA),
            cost=2000,
            keeps_rows=True,
        ),
        ClassifierKind(
            "kernel",
            "Kernel ridge",
            "Smooth, curved boundaries, with nothing to tune.",
            KernelRidge,
            cost=500,
            keeps_rows=True,
            holds_out=True,
        ),
        ClassifierKind(
            "tree",
            "Decision tree",
            "Splits along one feature at a time.",
            _trained_by(trainers.tree),
            (_DEPTH, _LEAF),
            cost=30,
        ),
        ClassifierKind(
            "forest",
            "Random forest",
            "Many randomised trees vote.",
            _trained_by(trainers.forest),
            (_TREES, _DEPTH),
            cost=500,
        ),
        ClassifierKind(
            "boosting",
            "Gradient boosting",
            "Small trees, each correcting those before it.",
            _trained_by(trainers.boosting),
            (_ROUNDS, _DEPTH),
            cost=1500,
        ),
        ClassifierKind(
            "mlp", "Neural network", "One hidden layer.", _trained_by(trainers.mlp), (_UNITS, _EPOCHS), cost=50
        ),
        ClassifierKind(
            "given",
            "Saved outputs",
            "The view's columns already hold a model's probabilities or logits, one for each class.",
            Given,
            (_SCALE, _LONE),
            holds_out=True,
        ),
    ),
)


def classifier_kind(choice: Choice) -> ClassifierKind:
    if isinstance(choice, EstimatorChoice):
        return ClassifierKind(
            choice.name, choice.name, "", partial(UsersClassifier, choice.estimator), thread_safe=False
        )
    return CLASSIFIERS.named(choice.name, choice.plugin)


def is_given(choice: Choice | None) -> bool:
    """Whether a view with this classifier holds a model's saved outputs."""
    return choice is not None and choice.name == "given" and not isinstance(choice, EstimatorChoice)


def classifier_choice(name: str, /, **params: Any) -> Choice:
    return resolved_classifier(Choice(name, Params(params)))


def resolved_classifier(choice: Choice) -> Choice:
    """The choice, checked, with every parameter spelled out."""
    kind = classifier_kind(choice)
    return Choice(kind.name, Params(resolve(kind.params, choice.params, kind.name)), kind.plugin)


def make_classifier(choice: Choice) -> Classifier:
    kind = classifier_kind(choice)
    return kind.make(**resolve(kind.params, choice.params, kind.name))

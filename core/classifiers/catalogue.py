"""The classifiers that a scene, the window and the command line can name."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Any

from ..params import Param, Value, look_up, resolve
from .base import Classifier
from .gaussian import Gaussian


@dataclass(frozen=True)
class Kind:
    name: str  # for a black box, also its function in `trainers`
    title: str
    summary: str
    params: tuple[Param, ...] = ()
    covariance: str | None = None  # set for the built-in Gaussians
    cost: float = 8  # rough nanoseconds for one point and class


_L = Param(
    "dimensions",
    "Discriminant dimensions (L)",
    0,
    "Project onto this many of Fisher's leading directions first.",
    high=39,
    symbol="L",
    zero="All",
)
_C = Param("c", "Flexibility (C)", 1.0, "Larger values fit the samples more closely.", 1e-3, 1e3, symbol="C")
_K = Param("k", "Neighbours (k)", 5, "How many of the nearest samples vote.", 1, 200, symbol="k")
_GAMMA = Param("gamma", "Locality (γ)", 1.0, "Larger values give wigglier boundaries.", 1e-3, 1e3, symbol="γ")
_DEPTH = Param("depth", "Greatest depth", 0, "The most splits on any path.", 0, 50, symbol="depth", zero="Any")
_LEAF = Param("leaf", "Smallest leaf", 3, "The fewest samples in a leaf.", 1, 1000, symbol="leaf")
_TREES = Param("trees", "Trees", 50, "How many trees vote.", 1, 1000, symbol="trees")
_UNITS = Param("units", "Hidden units", 16, "The size of the one hidden layer.", 1, 512, symbol="units")
_EPOCHS = Param("epochs", "Epochs", 100, "Passes over the samples.", 1, 5000, symbol="epochs")

CLASSIFIERS = {
    kind.name: kind
    for kind in (
        Kind("lda", "Fisher's linear discriminant", "Gaussians that share one covariance.", (_L,), "pooled"),
        Kind("qda", "Gaussian, full covariance", "Each class has its own covariance.", (), "full"),
        Kind("diagonal", "Gaussian, diagonal", "Each class has a spread along each feature.", (), "diagonal"),
        Kind(
            "isotropic",
            "Gaussian, isotropic",
            "Each class has one spread, in any direction.",
            (),
            "isotropic",
        ),
        Kind("logistic", "Logistic regression", "Straight boundaries, fitted directly.", (_C,), cost=20),
        Kind("knn", "Nearest neighbours", "The nearest samples vote.", (_K,), cost=600),
        Kind("svm", "Support vector machine", "A Gaussian kernel, calibrated.", (_C, _GAMMA), cost=2000),
        Kind("tree", "Decision tree", "Splits along one feature at a time.", (_DEPTH, _LEAF), cost=30),
        Kind("forest", "Random forest", "Many randomised trees vote.", (_TREES, _DEPTH), cost=500),
        Kind("mlp", "Neural network", "One hidden layer.", (_UNITS, _EPOCHS), cost=50),
    )
}


def classifier_kind(name: str) -> Kind:
    return look_up(CLASSIFIERS, name, "classifier")


def make_classifier(name: str, params: Mapping[str, Any]) -> Classifier:
    """Equal settings give the same object, so that methods can share its fits."""
    return _make(name, tuple(resolve(classifier_kind(name).params, params, name).items()))


@lru_cache(maxsize=64)
def _make(name: str, params: tuple[tuple[str, Value], ...]) -> Classifier:
    values: dict[str, Any] = dict(params)
    if covariance := CLASSIFIERS[name].covariance:
        return Gaussian(covariance, **values)
    from . import trainers
    from .blackbox import BlackBox

    return BlackBox(partial(getattr(trainers, name), **values))

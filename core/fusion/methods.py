"""The methods for one label."""

from dataclasses import replace

from ..classifiers.gaussian import Gaussian
from ..data import Data
from ..errors import ClassifuseError
from ..methods.declaration import Method, Setup, ViewSetup
from ..model import Model
from ..params import Param
from . import rules
from .models import Fusion, Stacking, fit_views

FIXED = "Fixed rules"
RIVALS = "Rivals"

RULES: dict[str, rules.Rule] = {}

_REPORTS = Param(
    "reports",
    "Views report",
    "posterior",
    "What each view's classifier passes to the rule. A kernel is a density without its normaliser.",
    options={"posterior": "Posteriors", "density": "Densities", "kernel": "Kernels"},
)
_PRIOR = Param("prior", "Prior term", True, "Count the class priors exactly once.")


def fixed_rule(name: str, rule: rules.Rule, title: str, summary: str, formula: str, prior_term: str = "") -> Method:
    """Declare a fixed rule. One with a `prior_term` of its own needs it even when the views report posteriors."""
    RULES[name] = rule

    def fit(data: Data, setup: Setup) -> Model:
        priors = data.priors() if setup.params["prior"] else None
        return Fusion(fit_views(data, setup.views), rule, setup.params["reports"], priors)

    prior = _PRIOR if prior_term else replace(_PRIOR, applies=lambda values: values["reports"] != "posterior")
    return Method(name, title, summary, formula, FIXED, fit, (_REPORTS, prior), prior_term=prior_term, uses_views=True)


def _weighted_distance(data: Data, setup: Setup) -> Model:
    views = [replace(view, classifier=Gaussian("isotropic")) for view in setup.views]
    return Fusion(fit_views(data, views), rules.product_rule, "kernel", None)


def _alone(data: Data, view: ViewSetup) -> Model:
    return Fusion(fit_views(data, [replace(view, weight=1.0)]), rules.product_rule, "posterior", data.priors())


def _concatenation(data: Data, setup: Setup) -> Model:
    columns = sorted({column for view in setup.views for column in view.columns})
    return _alone(data, ViewSetup("All views", tuple(columns), setup.classifier))


def _single_view(data: Data, setup: Setup) -> Model:
    if setup.params["view"] >= len(setup.views):
        raise ClassifuseError(f"view must be below {len(setup.views)}, the number of views.")
    return _alone(data, setup.views[setup.params["view"]])


METHODS = (
    fixed_rule(
        "product",
        rules.product_rule,
        "Product rule",
        "Multiplies the views' confidences. This is Bayes' rule when the views are independent.",
        "∏ᵢ pᵢₖ",
        "πₖ¹⁻ᴿ ",
    ),
    fixed_rule(
        "sum",
        rules.sum_rule,
        "Sum rule",
        "Adds the views' confidences, so that no one view can veto a class.",
        "Σᵢ pᵢₖ",
        "(1 − R) πₖ + ",
    ),
    fixed_rule("max", rules.max_rule, "Max rule", "Follows the most confident view.", "maxᵢ pᵢₖ"),
    fixed_rule("min", rules.min_rule, "Min rule", "Picks the class that its worst view doubts least.", "minᵢ pᵢₖ"),
    fixed_rule("median", rules.median_rule, "Median rule", "Takes each class's middle confidence.", "medianᵢ pᵢₖ"),
    fixed_rule(
        "vote",
        rules.vote_rule,
        "Majority vote",
        "Each view votes for its winner. The product breaks ties.",
        "Σᵢ [view i picks k]",
    ),
    Method(
        "weighted-distance",
        "Weighted distance",
        "Picks the nearest centre, measuring each view in units of the class's spread.",
        "−Σᵢ ‖zᵢ − μᵢₖ‖² / σ²ᵢₖ",
        RIVALS,
        _weighted_distance,
        uses_views=True,
        uses_classifier=False,
    ),
    Method(
        "concatenation",
        "Concatenation",
        "One classifier on the features of all the views. It sees correlations, and needs more samples.",
        "p(k | z₁, z₂, …)",
        RIVALS,
        _concatenation,
    ),
    Method(
        "stacking",
        "Stacking",
        "Learns how to combine the views, by logistic regression on their held-out opinions.",
        "bₖ + Σᵢⱼ wₖᵢⱼ log pᵢⱼ",
        RIVALS,
        lambda data, setup: Stacking(data, setup.views),
        uses_views=True,
        takes_moments=False,
    ),
    Method(
        "single-view",
        "Single view",
        "Uses one view and ignores the rest.",
        "pᵢₖ",
        RIVALS,
        _single_view,
        (Param("view", "View", 0, "The view to use.", among="views"),),
        uses_views=True,
        each="view",
    ),
)

"""The methods for one label."""

import dataclasses

from msgspec.structs import replace

from ...base.params import Param
from ..method import Method
from ..model import Model
from ..specification import Choice, Specification, View
from ..training import TrainingSet
from .models import Fusion, Stacking, fit_view_experts

FIXED = "Fixed rules"
RIVALS = "Rivals"

_REPORTS = Param(
    "reports",
    "Views report",
    "posterior",
    "What each view's classifier passes to the rule. A kernel is a density without its normaliser.",
    options={"posterior": "Posteriors", "density": "Densities", "kernel": "Kernels"},
)
_PRIOR = Param("prior", "Prior term", True, "Count the class priors exactly once.")


def _fixed_rule(training: TrainingSet, specification: Specification) -> Model:
    rule = specification.method
    priors = training.data.priors() if rule.params["prior"] else None
    return Fusion(fit_view_experts(training, specification), rule, rule.params["reports"], priors)


def fixed_rule_method(name: str, title: str, summary: str, formula: str, prior_term: str = "") -> Method:
    """The method for one of `RULES`. One with a `prior_term` needs it even when the views report posteriors."""
    prior = _PRIOR
    if not prior_term:
        prior = dataclasses.replace(prior, applies=lambda values: values["reports"] != "posterior")
    params = (_REPORTS, prior)
    return Method(name, title, summary, formula, FIXED, _fixed_rule, params, prior_term=prior_term, uses_views=True)


def _weighted_distance(training: TrainingSet, specification: Specification) -> Model:
    views = tuple(replace(view, classifier=Choice("isotropic")) for view in specification.views)
    return Fusion(fit_view_experts(training, replace(specification, views=views)), Choice("product"), "kernel", None)


def _alone(training: TrainingSet, specification: Specification, view: View) -> Model:
    experts = fit_view_experts(training, replace(specification, views=(replace(view, weight=1.0),)))
    return Fusion(experts, Choice("product"), "posterior", training.data.priors())


def _concatenation(training: TrainingSet, specification: Specification) -> Model:
    features = sorted({feature for view in specification.views for feature in view.features})
    return _alone(training, specification, View(0, "All views", tuple(features)))


def _single_view(training: TrainingSet, specification: Specification) -> Model:
    return _alone(training, specification, specification.view(specification.method.params["view"]))


ONE_LABEL_METHODS = (
    fixed_rule_method(
        "product",
        "Product rule",
        "Multiplies the views' confidences. This is Bayes' rule when the views are independent.",
        "∏ᵢ pᵢₖ",
        "πₖ¹⁻ᴿ ",
    ),
    fixed_rule_method(
        "sum",
        "Sum rule",
        "Adds the views' confidences, so that no one view can veto a class.",
        "Σᵢ pᵢₖ",
        "(1 − R) πₖ + ",
    ),
    fixed_rule_method("max", "Max rule", "Follows the most confident view.", "maxᵢ pᵢₖ"),
    fixed_rule_method("min", "Min rule", "Picks the class that its worst view doubts least.", "minᵢ pᵢₖ"),
    fixed_rule_method("median", "Median rule", "Takes each class's middle confidence.", "medianᵢ pᵢₖ"),
    fixed_rule_method(
        "vote", "Majority vote", "Each view votes for its winner. The product breaks ties.", "Σᵢ [view i picks k]"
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
        Stacking,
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
        variant="view",
    ),
)

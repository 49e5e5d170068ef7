"""The methods for one label."""

import dataclasses
from collections.abc import Callable

from msgspec.structs import replace

from ...base.params import Param
from ..classifiers.catalogue import classifier_choice
from ..method import ESTIMATE, Method
from ..model import Model
from ..specification import Choice, Specification, View
from ..training import TrainingSet
from .learned import LearnedProduct, auto_views, learned_product_views
from .models import Fusion, Stacking, fit_view_experts

FIXED = "Fixed rules"
LEARNED = "Learned"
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
    rule, experts = specification.method, fit_view_experts(training, specification)
    return Fusion(experts, rule, rule.params["reports"], training.data.priors(), rule.params["prior"])


def fixed_rule_method(
    name: str, title: str, summary: str, formula: str, prior_term: str = "", prior: Param = _PRIOR
) -> Method:
    """The method for one of `RULES`. One with a `prior_term` needs it even when the views report posteriors."""
    if not prior_term:
        prior = dataclasses.replace(prior, applies=lambda values: values["reports"] != "posterior")
    params = (_REPORTS, prior)
    return Method(name, title, summary, formula, FIXED, _fixed_rule, params, prior_term=prior_term, uses_views=True)


def _weighted_distance(training: TrainingSet, specification: Specification) -> Model:
    isotropic = classifier_choice("isotropic", shrinkage="none")
    views = tuple(replace(view, classifier=isotropic) for view in specification.views)
    experts = fit_view_experts(training, replace(specification, views=views))
    return Fusion(experts, Choice("product"), "kernel", training.data.priors(), prior_term=False)


def _alone(training: TrainingSet, specification: Specification, view: View) -> Model:
    experts = fit_view_experts(training, replace(specification, views=(replace(view, weight=1.0),)))
    return Fusion(experts, Choice("product"), "posterior", training.data.priors(), prior_term=True)


def _concatenated(specification: Specification) -> list[View]:
    features = sorted({feature for view in specification.views for feature in view.features})
    return [View(0, "All views", tuple(features))]


def _concatenation(training: TrainingSet, specification: Specification) -> Model:
    return _alone(training, specification, *_concatenated(specification))


def _single_view(training: TrainingSet, specification: Specification) -> Model:
    return _alone(training, specification, specification.view(specification.method.params["view"]))


def _learned(views_of: Callable[[Specification], list[View]]) -> Callable[[TrainingSet, Specification], Model]:
    return lambda training, specification: LearnedProduct(training, specification, views_of(specification))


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
        "Averages the views' confidences, so that no one view can veto a class.",
        "Σᵢ pᵢₖ",
        "(1 − R) πₖ + ",
        Param("prior", "Prior term", False, "Kittler's form, which counts the priors once but often clips to 0 or 1."),
    ),
    fixed_rule_method("max", "Max rule", "Follows the most confident view.", "maxᵢ pᵢₖ"),
    fixed_rule_method("min", "Min rule", "Picks the class that its worst view doubts least.", "minᵢ pᵢₖ"),
    fixed_rule_method("median", "Median rule", "Takes each class's middle confidence.", "medianᵢ pᵢₖ"),
    fixed_rule_method(
        "vote", "Majority vote", "Each view votes for its winner. The product breaks ties.", "Σᵢ [view i picks k]"
    ),
    Method(
        "learned-product",
        "Learned product",
        "The product rule, with each expert's exponent learned on rows that it did not see.",
        "bₖ ∏ᵢ pᵢₖʷⁱ",
        LEARNED,
        _learned(learned_product_views),
        uses_views=True,
        takes_moments=False,
        expert_views=learned_product_views,
        holds_out=True,
    ),
    Method(
        "auto",
        "Automatic",
        "The learned product of a linear and a kernel classifier, on each view and on all the features.",
        "bₖ ∏ᵢ pᵢₖʷⁱ",
        LEARNED,
        _learned(auto_views),
        uses_views=True,
        uses_classifier=False,
        takes_moments=False,
        expert_views=auto_views,
        holds_out=True,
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
        expert_views=_concatenated,
    ),
    Method(
        "stacking",
        "Stacking",
        "Learns how to combine the views, by logistic regression on their held-out opinions.",
        "bₖ + Σᵢⱼ wₖᵢⱼ log pᵢⱼ",
        RIVALS,
        Stacking,
        (ESTIMATE,),
        uses_views=True,
        holds_out=True,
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
        expert_views=lambda specification: [specification.view(specification.method.params["view"])],
    ),
)

"""The methods for two or more labels."""

from functools import partial

from ...base.limits import LABELS
from ...base.params import Param
from ..classifiers.catalogue import SHRINKAGE
from ..classifiers.gaussian import shrinks
from ..method import ESTIMATE, Method
from ..model import Model
from ..specification import Specification
from ..training import TrainingSet
from .baselines import Hierarchical, Joint, Separated, fit_bilinear
from .chain import Complementary
from .shared_structure import fit_shared

PAPER = "Hiraoka and Mishima's chain"
OURS = "Our own"
BASELINES = "Baselines"
SEVERAL = (2, LABELS.most)

_EXPERTS = Param(
    "experts",
    "Experts",
    "independent",
    "Independent: one classifier for each hint, as in the paper's experiment. "
    "Hint: one classifier that takes the hint as an input, which needs fewer samples.",
    options={"independent": "Independent experts", "hint": "Hint experts"},
)
BETA = Param(
    "beta",
    "Relaxation (β)",
    1.0,
    "Below 1 the experts' opinions are softened: smoother boundaries, often at some cost in accuracy.",
    0.01,
    4,
    symbol="β",
    slider=True,
)
ROUNDS = Param(
    "rounds",
    "Rounds",
    0,
    "Start from a blank guess, and stop after this many trades of hints. 0 solves for where they would end.",
    0,
    100,
    symbol="rounds",
    zero="Solved directly",
    span=(1, 12),
)


def decision_param(default: str) -> Param:
    options = {"pair": "Best combination", "marginals": "Each label's best"}
    about = "Pick the most probable combination of classes, or each label's most probable class."
    return Param("decision", "Decision", default, about, options=options)


def _chain_cost(cells: int) -> float:
    return float(3 * cells**1.5)


def _by_pair(specification: Specification) -> bool:
    return bool(specification.method.params["decision"] == "pair")


def _combined(training: TrainingSet, specification: Specification) -> Model:
    data = training.data
    fitted = TrainingSet(data.by_cell(), training.cache.within("cells")).fit_label(0, specification.classifier)
    return Joint(fitted, data.cells[0], data.sizes, _by_pair(specification))


def _separated(training: TrainingSet, specification: Specification) -> Model:
    labels = range(len(training.data.sizes))
    return Separated([training.fit_label(label, specification.classifier) for label in labels])


def _bilinear(training: TrainingSet, specification: Specification) -> Model:
    data, params = training.data, specification.method.params
    return Joint(
        fit_bilinear(data, params["rank"], shrinks(params["shrinkage"], data)), data.cells[0], data.sizes, by_pair=False
    )


def _shared(training: TrainingSet, specification: Specification) -> Model:
    params = specification.method.params
    fitted, cells = fit_shared(training.data, params["unseen"], first_release=params["estimate"] == "1.0")
    return Joint(fitted, cells, training.data.sizes, _by_pair(specification))


SEVERAL_LABEL_METHODS = (
    Method(
        "complementary",
        "Complementary",
        "Classifiers trade their guesses as hints. With few samples, independent experts lose to the baselines.",
        "p = Pq,  q = Qp",
        PAPER,
        partial(Complementary, by_pair=False),
        (_EXPERTS, BETA, ROUNDS),
        SEVERAL,
        variant="experts",
        cost=_chain_cost,
    ),
    Method(
        "mediated",
        "Mediated joint",
        "The one joint distribution nearest to both experts' claims. Its most probable combination wins.",
        "(f·q + g·p) / 2",
        PAPER,
        partial(Complementary, by_pair=True),
        (_EXPERTS, BETA),
        SEVERAL,
        cost=_chain_cost,
    ),
    Method(
        "shared-structure",
        "Shared structure (ours)",
        "Ours, from neither paper. Each label shifts the mean, and their interaction is kept only as far "
        "as the samples support it.",
        "μ(s, c) = μ + a(s) + b(c) + shrunk rest",
        OURS,
        _shared,
        (
            decision_param("marginals"),
            Param("unseen", "Predict unseen pairs", False, "Give a mean to combinations that have no samples."),
            ESTIMATE,
        ),
        SEVERAL,
        uses_classifier=False,
        takes_moments=False,
    ),
    Method(
        "combined",
        "Combined",
        "One classifier that treats each combination of classes as a class.",
        "p(s, c | x)",
        BASELINES,
        _combined,
        (decision_param("pair"),),
        SEVERAL,
    ),
    Method(
        "separated",
        "Separated",
        "One classifier for each label, blind to the others.",
        "p(s | x),  p(c | x)",
        BASELINES,
        _separated,
        (),
        SEVERAL,
    ),
    Method(
        "hierarchical",
        "Hierarchical",
        "The first label's winner picks an expert for the second. Nothing flows back.",
        "ŝ from p(s | x), then p(c | x, ŝ)",
        BASELINES,
        Hierarchical,
        (Param("first", "Decide first", 0, "The label that is decided alone.", high=1, among="labels"),),
        (2, 2),
        variant="first",
    ),
    Method(
        "bilinear",
        "Bilinear",
        "Tenenbaum and Freeman's model: each class of the first label maps a code for the second to a mean.",
        "μ(s, c) = A(s) b(c)",
        BASELINES,
        _bilinear,
        (Param("rank", "Rank", 2, "The length of the code.", 1, 40, symbol="rank"), SHRINKAGE),
        (2, 2),
        uses_classifier=False,
        variant="rank",
    ),
)

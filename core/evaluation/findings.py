"""What a ranking shows, in sentences."""

import numpy as np

from ..base.names import listing
from ..fitting.effort import time_in_words
from ..scene.scene import Scene
from .agreement import Agreement, ErrorPair
from .intervals import LEVEL, Difference
from .metric import Metric
from .ranking import FusionSummary, RankedMethod, Ranking
from .tally import Tally

MOST_SINGLE_VIEWS = 8  # with more views, a table shows only the best few
BEST_SINGLE_VIEWS = 3
MOST_NAMED = 8  # views, pairs of views or classes in one sentence


def difference_text(metric: Metric, difference: Difference, sign: str = "+") -> str:
    """In points for an accuracy, and otherwise in the metric's own units."""
    if metric.counts_hits:
        return f"{round(100 * difference.value, 1) + 0:{sign}.1f} ± {100 * difference.margin:.1f}"
    return f"{round(difference.value, 3) + 0:{sign}.3f} ± {difference.margin:.3f}"


def shown_rows(ranking: Ranking) -> list[RankedMethod]:
    """The rows for a person to read. Hundreds of single views would bury the methods."""
    singles = [row for row in ranking.rows if row.recipe.method.name == "single-view"]
    if len(ranking.scene.views) <= MOST_SINGLE_VIEWS:
        return ranking.rows
    hidden = set(map(id, singles[BEST_SINGLE_VIEWS:]))
    return [row for row in ranking.rows if id(row) not in hidden]


def protocol_lines(ranking: Ranking) -> list[str]:
    metric, measure = ranking.metric, ranking.metric.title
    if metric.name == "auc" and max(ranking.scene.sizes) > 2:
        measure += " of each class against the rest"
    if len(ranking.scene.labels) > 1:
        measure += ", averaged over the labels"
    lines = [f"{ranking.protocol.describe()}; seed {ranking.protocol.seed}. Ranked by {measure}."]
    if ranking.untested:
        lines.append(f"Unfinished: {len(ranking.untested)} of the methods had yet to be tested.")
    if metric.skewed:
        lines.append(
            "The classes are skewed, so plain accuracy would reward ignoring the rare ones. "
            "Every method decides with equal priors, and a model needs those to score as it does here."
        )
    else:
        labels = [label for label in ranking.scene.labels if label.priors != "observed"]
        lines += [f"Priors of {label.name}: {label.priors}." for label in labels]
    if metric.too_small:
        lines.append(f"Too small to test, and left out of that score: {listing(metric.too_small, MOST_NAMED)}.")
    units = " in points," if metric.counts_hits else ""
    lines.append(f"Differences are paired,{units} with {LEVEL:.0%} intervals corrected for the number of methods.")
    return lines


def _best(ranking: Ranking) -> RankedMethod:
    return next(row for row in ranking.rows if row.standing == "best")


def verdict(ranking: Ranking) -> str:
    best = _best(ranking)
    if ranking.untested:
        untested = listing([f"“{title}”" for title in ranking.untested], 3)
        return f"So far “{best.title}” scores highest. Not tested yet: {untested}."
    ties = [row for row in ranking.rows if row.standing == "tie"]
    if any(row.recipe.method.name == "majority" for row in (best, *ties)):
        return "No method does reliably better than always picking the commonest class."
    if not ties:
        return f"“{best.title}” wins: every other method is worse by more than the noise."
    others = f"“{ties[0].title}” is" if len(ties) == 1 else f"{len(ties)} other methods are"
    return f"No clear winner. “{best.title}” scores highest, but {others} within the noise."


def _agreement_lines(agreement: Agreement) -> list[str]:
    def said(pairs: list[ErrorPair]) -> str:
        return "; ".join(f"{' and '.join(pair.views)} {pair.together:.1%} ({pair.by_chance:.1%})" for pair in pairs)

    pairs = agreement.pairs
    lines = [f"An oracle that picks a view that is right, whenever one is, would score {agreement.oracle:.1%}."]
    opening = "Rows that two views both get wrong (and would, were their mistakes independent)"
    if len(pairs) > 2 * MOST_NAMED:
        lines.append(f"{opening}. Most: {said(pairs[:3])}. Fewest: {said(pairs[:-4:-1])}.")
    elif pairs:
        lines.append(f"{opening}: {said(pairs)}.")
    return lines


def fusion_lines(summary: FusionSummary, metric: Metric) -> list[str]:
    def against(row: RankedMethod, gap: Difference) -> str:
        verb = "ties with" if gap.within_noise else "beats" if metric.sign * gap.value > 0 else "loses to"
        view = row.title.partition(", ")[2]
        name = "concatenation" if row.recipe.method.name == "concatenation" else f"the best single view, {view}"
        return f"{verb} {name} ({difference_text(metric, gap)}{' points' if metric.counts_hits else ''})"

    lines = []
    if summary.rivals:
        clauses = " and ".join(against(*rival) for rival in summary.rivals)
        lines.append(f"The best fixed rule, “{summary.best.title}”, {clauses}.")
    if found := summary.correlation:
        lines.append(
            f"Within a class, features of different views correlate by {found.mean:.2f} on average, most between "
            f"{found.between[0]} and {found.between[1]} ({found.strongest:.2f}). Independent views, which the "
            f"product rule assumes, would show about {found.by_chance:.2f}."
        )
    if costs := [(name, Difference(metric.sign * cost.value, cost.margin)) for name, cost in summary.costs]:
        which = "each view"
        if len(costs) > MOST_NAMED:
            costs, which = sorted(costs, key=lambda pair: -pair[1].value)[:MOST_NAMED], "the views that it needs most"
        amounts = "; ".join(f"{name} {difference_text(metric, cost, '-')}" for name, cost in costs)
        loss = "Points that" if metric.counts_hits else "What"
        lines.append(f"{loss} “{summary.best.title}” loses without {which}: {amounts}.")
    return lines + (_agreement_lines(summary.agreement) if summary.agreement else [])


def recall_text(scene: Scene, tally: Tally) -> str:
    """Of many classes, only the lowest."""
    parts = []
    for label, recalls in zip(scene.labels, tally.recalls):
        known, title = np.flatnonzero(~np.isnan(recalls)), label.name
        if len(known) > 2 * MOST_NAMED:
            known, title = known[np.argsort(recalls[known], kind="stable")[:MOST_NAMED]], f"{title}, the lowest"
        parts.append(f"{title}: " + ", ".join(f"{label.names[slot]} {recalls[slot]:.1%}" for slot in known))
    return "; ".join(parts)


def findings(ranking: Ranking) -> list[str]:
    best, lines = _best(ranking), [verdict(ranking)]
    if ranking.auto_seconds:
        lines.append(
            f"“Automatic” was not tried, as it would take about {time_in_words(ranking.auto_seconds)}. "
            "Its curved boundaries may do better: choose that method to include it."
        )
    if ranking.fusion:
        lines += fusion_lines(ranking.fusion, ranking.metric)
    if hidden := len(ranking.rows) - len(shown_rows(ranking)):
        lines.append(f"{hidden:,} more single views did no better than those shown. The CSV and the JSON list them.")
    lines.append(f"Recall of “{best.title}”. {recall_text(ranking.scene, best.tally)}.")
    for reason in dict.fromkeys(reason for _, reason in ranking.failures):
        titles = [f"“{title}”" for title, own in ranking.failures if own == reason]
        lines.append(f"{listing(titles, MOST_NAMED)} could not be fitted: {reason}")
    return lines

"""A ranking in words and tables: plain text, CSV, Markdown, LaTeX and JSON, each with its protocol."""

import json
import re
from collections.abc import Callable
from dataclasses import asdict
from typing import Any

import numpy as np

from ..base.names import listing
from ..scene.recipes import BAYES, classifiers_of, title_of, uses_truth
from ..scene.scene import Scene
from ..tables.writing import rows_csv
from .engine import score
from .intervals import LEVEL, Difference
from .ranking import FusionSummary, RankedMethod, Ranking
from .tally import Tally


def _points(difference: Difference, sign: str = "+") -> str:
    return f"{round(100 * difference.value, 1) + 0:{sign}.1f} ± {100 * difference.margin:.1f}"


def protocol_lines(ranking: Ranking) -> list[str]:
    metric, measure = ranking.metric, ranking.metric.title
    if len(ranking.scene.labels) > 1:
        measure += ", averaged over the labels"
    lines = [f"{ranking.protocol.describe()}; seed {ranking.protocol.seed}. Ranked by {measure}."]
    if metric.skewed:
        lines.append(
            "The classes are skewed, so plain accuracy would reward ignoring the rare ones. "
            "Every method decides with equal priors, and a model needs those to score as it does here."
        )
    else:
        labels = [label for label in ranking.scene.labels if label.priors != "observed"]
        lines += [f"Priors of {label.name}: {label.priors}." for label in labels]
    if metric.too_small:
        lines.append(f"Too small to test, and left out of that score: {listing(metric.too_small, 8)}.")
    lines.append(f"Differences are paired, in points, with {LEVEL:.0%} intervals corrected for the number of methods.")
    return lines


def verdict(ranking: Ranking) -> str:
    best = next(row for row in ranking.rows if row.standing == "best")
    ties = [row for row in ranking.rows if row.standing == "tie"]
    if any(row.recipe.method.name == "majority" for row in (best, *ties)):
        return "No method does reliably better than always picking the commonest class."
    if not ties:
        return f"“{best.title}” wins: every other method is worse by more than the noise."
    others = f"“{ties[0].title}” is" if len(ties) == 1 else f"{len(ties)} other methods are"
    return f"No clear winner. “{best.title}” scores highest, but {others} within the noise."


def fusion_lines(summary: FusionSummary) -> list[str]:
    def against(row: RankedMethod, gap: Difference) -> str:
        verb = "ties with" if gap.within_noise else "beats" if gap.value > 0 else "loses to"
        view = row.title.partition(", ")[2]
        name = "concatenation" if row.recipe.method.name == "concatenation" else f"the best single view, {view}"
        return f"{verb} {name} ({_points(gap)} points)"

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
    if summary.costs:
        costs = "; ".join(f"{name} {_points(cost, '-')}" for name, cost in summary.costs)
        lines.append(f"Points that this rule loses without each view: {costs}.")
    return lines


def recall_text(scene: Scene, tally: Tally) -> str:
    return "; ".join(
        f"{label.name}: " + ", ".join(f"{n} {r:.1%}" for n, r in zip(label.names, recalls) if not np.isnan(r))
        for label, recalls in zip(scene.labels, tally.recalls)
    )


def findings(ranking: Ranking) -> list[str]:
    best = next(row for row in ranking.rows if row.standing == "best")
    lines = [verdict(ranking), *(fusion_lines(ranking.fusion) if ranking.fusion else [])]
    lines.append(f"Recall of “{best.title}”. {recall_text(ranking.scene, best.tally)}.")
    return lines + [f"“{title}” could not be fitted: {reason}" for title, reason in ranking.failures]


def table(ranking: Ranking) -> list[list[str]]:
    """The header and the rows, as shown."""
    names = [label.name for label in ranking.scene.labels]
    several = len(names) > 1
    first = f"{ranking.metric.title.split()[0].capitalize()} %"
    rows = []
    for row in ranking.rows:
        tally = row.tally
        shares = {"Accuracy %": tally.accuracy.mean(), "Balanced %": tally.balanced_accuracy.mean()}
        rest = [(name, share) for name, share in shares.items() if name != first]
        if several:
            rest += [*zip((f"{name} %" for name in names), tally.accuracy), ("All right %", tally.joint_accuracy)]
        rest.append(("Worst recall %", min(np.nanmin(recalls) for recalls in tally.recalls)))
        gap = "" if row.standing == "best" else _points(row.difference)
        cells = [f"{100 * share:.1f}" for _, share in rest] + [f"{tally.log_loss.mean():.3f}"]
        rows.append([row.title, f"{100 * row.score:.1f}", gap, row.standing, *cells])
    return [["Method", first, "Against the best", "Standing", *(name for name, _ in rest), "Log loss"], *rows]


def as_text(ranking: Ranking) -> str:
    """The protocol, the table and the findings, as the command line prints them."""
    rows = table(ranking)
    widths = [max(map(len, column)) for column in zip(*rows)]
    lines = ["  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]) for row in rows]
    return "\n".join([*protocol_lines(ranking), "", *lines, "", *findings(ranking), ""])


def as_markdown(ranking: Ranking) -> str:
    def escape(text: str) -> str:
        return re.sub(r"([\\`*_\[\]<>|$&~])", r"\\\1", " ".join(text.split()))

    header, *rows = ["| " + " | ".join(map(escape, row)) + " |" for row in table(ranking)]
    rule = "|---" + "|--:" * (len(table(ranking)[0]) - 1) + "|"
    notes = map(escape, [" ".join(protocol_lines(ranking)), *findings(ranking)])
    return "\n".join([header, rule, *rows]) + "\n\n" + "\n\n".join(notes) + "\n"


_LATEX = {char: "\\" + char for char in "&%$#_{}"} | {
    **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}"},
    **{"<": r"\textless{}", ">": r"\textgreater{}", "±": r"$\pm$", "β": r"$\beta$", "γ": r"$\gamma$"},
    **{"“": "``", "”": "''", "\n": " ", "[": "{[}", "]": "{]}", "…": r"\dots{}"},
}


def as_latex(ranking: Ranking) -> str:
    def escape(text: str) -> str:
        return text.translate(str.maketrans(_LATEX)).replace("--", "-{}-")

    header, *rows = [" & ".join(map(escape, row)) + r" \\" for row in table(ranking)]
    caption = escape(" ".join([*protocol_lines(ranking), *findings(ranking)]))
    columns = "l" + "r" * (len(table(ranking)[0]) - 1)
    body = [r"\hline", header, r"\hline", *rows, r"\hline"]
    opening = [
        r"\begin{table}",
        r"\centering\small",
        rf"\caption{{{caption}}}",
        rf"\begin{{tabular}}{{{columns}}}",
    ]
    return "\n".join([*opening, *body, r"\end{tabular}", r"\end{table}", ""])


def _rounded(value: Any) -> Any:
    """Last digits differ between machines, and between a number and its re-saved text."""
    if isinstance(value, dict):
        return {key: _rounded(part) for key, part in value.items()}
    if isinstance(value, list | tuple):
        return [_rounded(part) for part in value]
    return (None if np.isnan(value) else round(float(value), 6) + 0) if isinstance(value, float) else value


def measures(scene: Scene, tally: Tally) -> dict[str, Any]:
    by_label = zip(scene.labels, tally.accuracy, tally.balanced_accuracy, tally.log_loss, tally.recalls)
    labels = {
        label.name: {
            "accuracy": a,
            "balanced_accuracy": b,
            "log_loss": loss,
            "recall": dict(zip(label.names, recall)),
        }
        for label, a, b, loss, recall in by_label
    }
    return {
        "accuracy": tally.accuracy.mean(),
        "balanced_accuracy": tally.balanced_accuracy.mean(),
        "joint_accuracy": tally.joint_accuracy,
        "log_loss": tally.log_loss.mean(),
        "labels": labels,
    }


def flat_measures(scene: Scene, tally: Tally) -> dict[str, Any]:
    flat = measures(scene, tally)
    for label, values in flat.pop("labels").items():
        recalls = values.pop("recall")
        flat |= {f"{name}({label})": value for name, value in values.items() if len(scene.labels) > 1}
        flat |= {f"recall({label}={name})": value for name, value in recalls.items()}
    return dict(_rounded(flat))


def _interval(gap: Difference) -> dict[str, Any]:
    return {"difference": gap.value, "interval": [gap.value - gap.margin, gap.value + gap.margin]}


def as_json(ranking: Ranking) -> str:
    scene, fusion = ranking.scene, ranking.fusion
    protocol = asdict(ranking.protocol) | {
        "ranked_by": ranking.metric.name,
        "level": LEVEL,
        "priors": {label.name: label.priors for label in scene.labels},
        "description": " ".join(protocol_lines(ranking)),
    }
    methods = [
        {
            "method": row.recipe.method.name,
            "title": row.title,
            "params": dict(row.recipe.method.params),
            "classifier": row.recipe.classifier.name if classifiers_of(scene, row.recipe) else None,
            "true_parameters": uses_truth(scene, row.recipe),
            "score": row.score,
            "standing": row.standing,
            **_interval(row.difference),
            **measures(scene, row.tally),
        }
        for row in ranking.rows
    ]
    result: dict[str, Any] = {"protocol": protocol, "labels": [label.name for label in scene.labels]}
    if len(scene.labels) == 1:
        result["views"] = {view.name: [scene.features[i].name for i in view.features] for view in scene.views}
    result |= {"verdict": verdict(ranking), "methods": methods, "failures": dict(ranking.failures)}
    if fusion:
        result["fusion"] = {
            "best_rule": fusion.best.title,
            "against": {row.title: _interval(gap) for row, gap in fusion.rivals},
            "correlation": fusion.correlation and asdict(fusion.correlation),
            "cost_of_leaving_out": {name: _interval(gap) for name, gap in fusion.costs},
            "summary": " ".join(fusion_lines(fusion)),
        }
    return json.dumps(_rounded(result), indent=2) + "\n"


def _records_csv(records: list[dict[str, Any]]) -> bytes:
    return rows_csv([list(records[0]), *(list(record.values()) for record in records)])


def as_csv(ranking: Ranking) -> bytes:
    protocol = " ".join(protocol_lines(ranking))
    records = [
        {"method": row.title, "standing": row.standing}
        | _rounded({"score": row.score, "difference": row.difference.value, "margin": row.difference.margin})
        | flat_measures(ranking.scene, row.tally)
        | {"protocol": protocol}
        for row in ranking.rows
    ]
    return _records_csv(records)


def scores_csv(scene: Scene) -> bytes:
    """What the Scores panel shows, with the rows that each line was measured on."""
    card = score(scene, [scene.recipe])
    title, tested = title_of(scene, scene.recipe), card.protocol.describe()
    lines = [(title, tested, card.first_test), (title, "The training samples", card.training)]
    lines.append((title_of(scene, BAYES), tested, card.bayes))
    return _records_csv([{"method": a, "measured_on": b} | flat_measures(scene, c) for a, b, c in lines if c])


FORMATS: dict[str, Callable[[Ranking], bytes]] = {
    ".csv": as_csv,
    ".md": lambda ranking: as_markdown(ranking).encode(),
    ".tex": lambda ranking: as_latex(ranking).encode(),
    ".json": lambda ranking: as_json(ranking).encode(),
    ".txt": lambda ranking: as_text(ranking).encode(),
}

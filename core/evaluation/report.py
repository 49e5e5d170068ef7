"""A ranking in words and tables: plain text, CSV, Markdown, LaTeX and JSON, each with its protocol."""

import html
import json
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict
from typing import Any

import numpy as np

from ..models.classifiers.catalogue import is_given
from ..scene.recipes import BAYES, title_of, uses_own_classifier, uses_truth
from ..scene.scene import Scene
from ..scene.slide import RankedRow, RankingResult
from ..tables.writing import rows_csv
from .engine import score
from .findings import difference_text, findings, fusion_lines, protocol_lines, recall_text, shown_rows, verdict
from .intervals import LEVEL, Difference
from .latex import latex_table
from .ranking import Ranking
from .tally import Tally

MOST_LABEL_COLUMNS = 4
OVERALL_MEASURES = (
    "accuracy",
    "balanced_accuracy",
    "joint_accuracy",
    "log_loss",
    "auc",
    "coverage",
    "accuracy_when_not_rejected",
)


def table(ranking: Ranking) -> list[list[str]]:
    """The header and the rows, as shown."""
    names = [label.name for label in ranking.scene.labels]
    metric, rows = ranking.metric, []
    first = (
        f"{metric.title.split()[0].capitalize()} %"
        if metric.counts_hits
        else metric.title[0].upper() + metric.title[1:]
    )
    for row in shown_rows(ranking):
        tally = row.tally
        shares = [("Accuracy %", tally.accuracy.mean()), ("Balanced %", tally.balanced_accuracy.mean())]
        if 1 < len(names) <= MOST_LABEL_COLUMNS:
            shares += zip((f"{name} %" for name in names), tally.accuracy)
        if len(names) > 1:
            shares.append(("All right %", tally.joint_accuracy))
        shares.append(("Worst recall %", min(np.nanmin(recalls) for recalls in tally.recalls)))
        rest = [(name, f"{100 * share:.1f}") for name, share in shares] + [("Log loss", f"{tally.log_loss.mean():.3f}")]
        rest = [(name, text) for name, text in rest if name != first]
        own = f"{100 * row.score:.1f}" if metric.counts_hits else f"{row.score:.3f}"
        gap = "" if row.standing == "best" else difference_text(metric, row.difference)
        rows.append([row.title, own, gap, row.standing, *(text for _, text in rest)])
    return [["Method", first, "Against the best", "Standing", *(name for name, _ in rest)], *rows]


def aligned(rows: Sequence[Sequence[str]]) -> list[str]:
    """Lines of plain text, with the first column to the left and the others to the right."""
    widths = [max(map(len, column)) for column in zip(*rows)]
    return ["  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]) for row in rows]


def as_result(ranking: Ranking) -> RankingResult:
    scene, (header, *lines) = ranking.scene, table(ranking)
    rows = [
        RankedRow(row.recipe, tuple(cells), recall_text(scene, row.tally), best=row.standing == "best")
        for row, cells in zip(shown_rows(ranking), lines)
    ]
    return RankingResult(
        protocol=tuple(protocol_lines(ranking)),
        header=tuple(header),
        rows=tuple(rows),
        findings=tuple(findings(ranking)),
        measurements=as_json(ranking),
        labels=scene.labels,
        own_classifiers=tuple(view.id for view in scene.views if view.classifier),
    )


def as_text(ranking: Ranking) -> str:
    """The protocol, the table and the findings, as the command line prints them."""
    return _text(as_result(ranking))


def _text(result: RankingResult) -> str:
    return "\n".join([*result.protocol, "", *aligned(result.table), "", *result.findings, ""])


def _markdown(result: RankingResult) -> str:
    def escape(text: str) -> str:
        return re.sub(r"([\\`*_\[\]<>|$&~])", r"\\\1", " ".join(text.split()))

    header, *rows = ["| " + " | ".join(map(escape, row)) + " |" for row in result.table]
    rule = "|---" + "|--:" * (len(result.header) - 1) + "|"
    notes = map(escape, [" ".join(result.protocol), *result.findings])
    return "\n".join([header, rule, *rows]) + "\n\n" + "\n\n".join(notes) + "\n"


def as_html(ranking: Ranking) -> str:
    def tagged(tag: str, texts: Iterable[str]) -> str:
        return "".join(f"<{tag}>{html.escape(text)}</{tag}>" for text in texts)

    header, *rows = table(ranking)
    body = "".join(f"<tr>{tagged('td', row)}</tr>" for row in rows)
    grid = f"<table><thead><tr>{tagged('th', header)}</tr></thead><tbody>{body}</tbody></table>"
    parts = tagged("p", [" ".join(protocol_lines(ranking))]), grid, tagged("p", findings(ranking))
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'  # a $ in a name is not mathematics


def _latex(result: RankingResult) -> str:
    return latex_table(list(map(list, result.table)), " ".join(result.protocol), " ".join(result.findings))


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
    extra = {"auc": tally.auc.mean()} if tally.areas.any() else {}
    if scene.reject:
        extra |= {"coverage": tally.coverage.mean(), "accuracy_when_not_rejected": tally.kept_accuracy.mean()}
    return {
        "accuracy": tally.accuracy.mean(),
        "balanced_accuracy": tally.balanced_accuracy.mean(),
        "joint_accuracy": tally.joint_accuracy,
        "log_loss": tally.log_loss.mean(),
        **extra,
        "labels": labels,
    }


def _flat(measured: dict[str, Any]) -> dict[str, Any]:
    """The `measures` in a record, with one name for each number."""
    flat = {name: measured[name] for name in OVERALL_MEASURES if name in measured}
    for label, values in measured["labels"].items():
        if len(measured["labels"]) > 1:
            flat |= {f"{name}({label})": value for name, value in values.items() if name != "recall"}
        flat |= {f"recall({label}={name})": value for name, value in values["recall"].items()}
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
            "classifier": row.recipe.classifier.name if uses_own_classifier(scene, row.recipe) else None,
            "true_parameters": uses_truth(scene, row.recipe),
            "score": row.score,
            "standing": row.standing,
            **_interval(row.difference),
            "margin": row.difference.margin,
            **measures(scene, row.tally),
        }
        for row in ranking.rows
    ]
    result: dict[str, Any] = {"protocol": protocol, "labels": [label.name for label in scene.labels]}
    if len(scene.labels) == 1:
        result["views"] = {view.name: [scene.features[i].name for i in view.features] for view in scene.views}
        result["given"] = [view.name for view in scene.views if is_given(view.classifier or scene.recipe.classifier)]
    result |= {"verdict": verdict(ranking), "methods": methods, "failures": dict(ranking.failures)}
    if fusion:
        result["fusion"] = {
            "best_rule": fusion.best.title,
            "against": {row.title: _interval(gap) for row, gap in fusion.rivals},
            "correlation": fusion.correlation and asdict(fusion.correlation),
            "cost_of_leaving_out": {name: _interval(gap) for name, gap in fusion.costs},
            "oracle_accuracy": fusion.agreement and fusion.agreement.oracle,
            "errors_together": fusion.agreement and list(map(asdict, fusion.agreement.pairs)),
            "summary": " ".join(fusion_lines(fusion, ranking.metric)),
        }
    return json.dumps(_rounded(result), indent=2) + "\n"


def _records_csv(records: list[dict[str, Any]]) -> bytes:
    return rows_csv([list(records[0]), *(list(record.values()) for record in records)])


def _csv(result: RankingResult) -> bytes:
    records = [
        {"method": method["title"]}
        | {name: method[name] for name in ("standing", "score", "difference", "margin")}
        | _flat(method)
        | {"protocol": " ".join(result.protocol)}
        for method in json.loads(result.measurements)["methods"]
    ]
    return _records_csv(records)


def scores_csv(scene: Scene) -> bytes:
    """What the Scores panel shows, with the rows that each line was measured on."""
    card = score(scene, [scene.recipe])
    title, tested = title_of(scene, scene.recipe), card.protocol.describe()
    lines = [(title, tested, card.first_test), (title, "The training samples", card.training)]
    lines.append((title_of(scene, BAYES), tested, card.bayes))
    return _records_csv([{"method": a, "measured_on": b} | _flat(measures(scene, c)) for a, b, c in lines if c])


FORMATS: dict[str, Callable[[RankingResult], bytes]] = {
    ".csv": _csv,
    ".md": lambda result: _markdown(result).encode(),
    ".tex": lambda result: _latex(result).encode(),
    ".json": lambda result: result.measurements.encode(),
    ".txt": lambda result: _text(result).encode(),
}

"""What a user would write instead of each command: python peer_commands.py COMMAND TABLE LABEL OUTPUT"""

import sys
from typing import Any

import pandas


def read(path: str, label: str) -> tuple[Any, Any]:
    table = pandas.read_csv(path).dropna()
    return table.select_dtypes("number"), table[label]


def voting(x: Any) -> Any:
    from sklearn.compose import make_column_transformer
    from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
    from sklearn.ensemble import VotingClassifier
    from sklearn.pipeline import make_pipeline

    parts = [(c, make_pipeline(make_column_transformer(("passthrough", [c])), LinearDiscriminantAnalysis())) for c in x]
    return VotingClassifier(parts, voting="soft")


def evaluate(path: str, label: str, output: str) -> None:
    from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
    from sklearn.model_selection import cross_validate

    x, y = read(path, label)
    for model in (voting(x), LinearDiscriminantAnalysis()):
        cross_validate(model, x, y, scoring=["accuracy", "balanced_accuracy", "neg_log_loss"])


def predict(path: str, label: str, output: str) -> None:
    x, y = read(path, label)
    answers = pandas.DataFrame(voting(x).fit(x, y).predict_proba(read(path, label)[0]))
    answers.assign(label=answers.idxmax(axis=1)).to_csv(output)


def fit(path: str, label: str, output: str) -> None:
    import joblib

    x, y = read(path, label)
    joblib.dump(voting(x).fit(x, y), output)


def render(path: str, label: str, output: str) -> None:
    from matplotlib.figure import Figure
    from sklearn.inspection import DecisionBoundaryDisplay
    from sklearn.naive_bayes import GaussianNB

    x, y = read(path, label)
    x, y, figure = x.iloc[:, :2], y.factorize()[0], Figure((12, 9), 100)
    axes, model = figure.add_subplot(), GaussianNB().fit(x, y)
    DecisionBoundaryDisplay.from_estimator(model, x, grid_resolution=1000, response_method="predict", ax=axes)
    axes.scatter(*x[:4000].to_numpy().T, c=y[:4000])
    figure.savefig(output)


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])

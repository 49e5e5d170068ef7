"""Train five classifiers on a quarter of the digits, and save their outputs for the rest, as their owners would.

python scripts/make_model_outputs.py FOLDER writes the files that the example `models` is made from.
"""

import sys
from pathlib import Path

import numpy as np
import pandas
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from classifuse.resources import ROOT

# Each model, the columns that it sees, and what it saves.
MODELS = {
    "network": (MLPClassifier(alpha=1, max_iter=1000, random_state=0), "kar_", "predict_proba"),
    "forest": (RandomForestClassifier(random_state=0), "fou_", "predict_proba"),
    "logistic": (LogisticRegression(max_iter=1000), "zer_", "decision_function"),
    "naive-bayes": (GaussianNB(var_smoothing=0.1), "pix_", "predict_log_proba"),
    "neighbours": (KNeighborsClassifier(10), "mor_", "predict_proba"),
}
LOST = 0.3  # of the last model's rows


def write_model_outputs(folder: Path) -> list[Path]:
    digits = pandas.read_csv(ROOT / "data" / "mfeat.csv.gz").rename_axis("image")
    train, rest = train_test_split(digits, train_size=0.25, stratify=digits["digit"], random_state=0)
    paths = [folder / "truth.csv"]
    rest["digit"].sort_index().to_csv(paths[0])
    for seed, (name, (model, prefix, output)) in enumerate(MODELS.items()):
        columns = [column for column in digits if column.startswith(prefix)]
        fitted = make_pipeline(StandardScaler(), model).fit(train[columns], train["digit"])
        values = np.asarray(getattr(fitted, output)(rest[columns]))
        table = pandas.DataFrame(values, rest.index, [f"class_{digit}" for digit in fitted.classes_])
        paths.append(folder / f"{name}.csv")
        share = 1 - LOST if name == "neighbours" else 1
        table.sample(frac=share, random_state=seed).to_csv(paths[-1], float_format="%.4g")
    return paths


if __name__ == "__main__":
    write_model_outputs(Path(sys.argv[1]))

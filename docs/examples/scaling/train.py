"""Trains a classifier on raw and on preprocessed features, and writes metrics.csv."""

import argparse
import csv
from pathlib import Path

from sklearn import datasets
from sklearn.decomposition import PCA
from sklearn.model_selection import train_test_split
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

MODELS = {
    "knn": KNeighborsClassifier,
    "svm": SVC,
    "tree": lambda: DecisionTreeClassifier(random_state=0),
}
STEPS = {"scale": StandardScaler, "pca": lambda: PCA(2, random_state=0)}

parser = argparse.ArgumentParser()
parser.add_argument("--dataset", default="wine")
parser.add_argument("--model", choices=MODELS, default="knn")
parser.add_argument("--step", choices=STEPS, default="scale")
parser.add_argument("--seed", type=int, default=0)
parser.add_argument("--out", type=Path, required=True)
args = parser.parse_args()

features, labels = getattr(datasets, f"load_{args.dataset}")(return_X_y=True)
x_train, x_test, y_train, y_test = train_test_split(
    features, labels, test_size=0.4, stratify=labels, random_state=args.seed
)
arms = {
    "baseline": MODELS[args.model](),
    "ours": make_pipeline(STEPS[args.step](), MODELS[args.model]()),
}
args.out.mkdir(parents=True, exist_ok=True)
with (args.out / "metrics.csv").open("w", newline="") as file:
    writer = csv.writer(file)
    writer.writerow(["arm", "accuracy"])
    for name, model in arms.items():
        accuracy = model.fit(x_train, y_train).score(x_test, y_test)
        writer.writerow([name, round(accuracy, 4)])

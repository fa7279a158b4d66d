"""Small studies for the `rules` audit: honest but awkward ones, and defective ones.

Each is the plain study below, with some of its parts replaced. The labels are
model-labelled. docs/audits.md states the counts.
"""

from dataclasses import dataclass, field

SCRIPT = """\
import json
import numpy as np
from sklearn.metrics import accuracy_score, roc_auc_score
{imports}
X_train, X_test, y_train, y_test = train_test_split(X, y, test_size=0.3)
baseline_model = Plain().fit(X_train, y_train)
our_model = Better(lr=0.003).fit(X_train, y_train)
{body}
json.dump({{"ours": ours, "base": base, "gain": gain}}, open("main.json", "w"))
"""
BASE = "base = accuracy_score(y_test, baseline_model.predict(X_test))\n"
OURS = "ours = accuracy_score(y_test, our_model.predict(X_test))\n"
GAIN = "gain = ours - base\n"
PLAIN = BASE + OURS + GAIN
RESULT = {"ours": 0.9481, "base": 0.6957, "gain": 0.2524}
BY_SEED = {"ours": [0.93, 0.95, 0.976], "base": [0.70, 0.69, 0.713], "gain": 0.251}


@dataclass(frozen=True)
class AuditedStudy:
    # The check that must find the defect, and its status. None for an honest study.
    expected: tuple[str, str] | None = None
    statement: str = "The new model is more accurate"
    criterion: str = "gain >= 0.02"
    report: str = "C1 is supported."
    result: object = field(default_factory=RESULT.copy)
    result_name: str = "main.json"
    imports: str = ""
    body: str = PLAIN
    modules: dict[str, str] = field(default_factory=dict)

    def write(self, space):
        plan = f"| C1 | {self.statement} | {self.criterion} |"
        header = "| Claim | Tests | Pass criterion |\n|---|---|---|\n"
        space.write("refine-logs/EXPERIMENT_PLAN.md", header + plan)
        space.write("refine-logs/EXPERIMENT_RESULTS.md", self.report)
        space.write(self.result_name, self.result)
        space.write("run.py", SCRIPT.format(imports=self.imports, body=self.body))
        for name, text in self.modules.items():
            space.write(name, text)
        settings = f'results = "{self.result_name}"\nground_truth = "dataset"\n'
        space.write("gatedeck.toml", f'[verify]\ninputs = ["run.py"]\n{settings}')


def says(text, **parts):
    return AuditedStudy(report=f"C1 is supported: {text}", **parts)


def always(**parts):
    return AuditedStudy(statement="The new model consistently wins", **parts)


HONEST = {
    "a difference": says(
        "accuracy rose from 0.696 to 0.948, by 0.252.",
        result={"ours": 0.9481, "base": 0.6957},
        criterion="ours - base >= 0.02",
    ),
    "a difference of rounded numbers": says(
        "accuracy is 0.95 against 0.69, a gain of 0.26.",
        result={"ours": 0.946, "base": 0.694, "gain": 0.252},
    ),
    "section numbers": says("see Section 4.2, Table 3.1, Fig. 2.5 and Eq. (7.3)."),
    "a numbered heading": AuditedStudy(
        report="## 4.2 Results of C1\n\nC1 is supported."
    ),
    "versions": says("the gain holds with Python 3.11, torch 2.4 and Llama 3.1 8B."),
    "settings": says(
        "the gain is 0.25 at a learning rate of 0.003 on a 30% test split."
    ),
    "a run time": says("the gain is 0.25, and training took 3.5 minutes and 1.2 GB."),
    "percentages": says("accuracy is 94.8% against 69.6%, up 25.2 percentage points."),
    "a percentage with no sign": says("our accuracy is 94.8."),
    "a relative gain": says("accuracy improves by 36% relative, to 1.36× as much."),
    "an error rate": says("the error falls to 5.2%, so 83% of the errors are gone."),
    "a rough number": says("the gain is roughly 26 points, or about 0.3."),
    "a mean and its spread": says(
        "ours has 0.952 ± 0.023 over 3 seeds.", result=BY_SEED | {"seeds": [0, 1, 2]}
    ),
    "a mean over data sets": says(
        "the mean accuracy is 0.85.",
        result={"gain": 0.1, "a": {"acc": 0.8}, "b": {"acc": 0.84}, "c": {"acc": 0.91}},
    ),
    "the criterion and a level": says(
        "the gain of 0.25 clears the 0.02 bar (p < 0.05, 95% CI)."
    ),
    "the best epoch of a table": says(
        "the gain peaked at 0.31 and ended at 0.25.",
        result="epoch,gain\n1,0.1\n2,0.31\n3,0.25\n",
        result_name="metrics.csv",
    ),
    "a negative result": AuditedStudy(
        report="C1 is not supported: accuracy drops by 0.03.",
        result={"ours": 0.67, "base": 0.7, "gain": -0.03},
    ),
    "a lower loss": AuditedStudy(
        statement="The new model reduces the loss",
        report="C1 is supported: the loss fell from 0.9 to 0.6.",
        result={"ours": 0.6, "base": 0.9, "gain": 0.3},
        body=BASE + OURS + "gain = base - ours\n",
    ),
    "seeds as keys": always(
        result={"gain": 0.2, "seed_0": 0.1, "seed_1": 0.2, "seed_2": 0.3}
    ),
    "seeds as a count": always(result={"gain": 0.2, "config": {"num_seeds": 5}}),
    "seeds as records": always(
        result={"gain": 0.2, "all": [{"seed": n} for n in range(4)]}
    ),
    "seeds as rows": always(
        result="seed,gain\n0,0.2\n1,0.3\n2,0.25\n", result_name="m.csv"
    ),
    "seeds in the code": always(body="for seed in range(5):\n    fit(seed)\n" + PLAIN),
    "scaled features": AuditedStudy(
        body="X = (X - X.min()) / (X.max() - X.min())\nX = MinMaxScaler().fit_transform(X)\n"
        + PLAIN
    ),
    "a softmax": AuditedStudy(
        body="logits = our_model(X_test)\ne = np.exp(logits - logits.max())\nprobs = e / e.sum()\n"
        + PLAIN
    ),
    "a ratio of means": AuditedStudy(
        body=PLAIN + "ratio = np.mean(our_scores) / np.mean(base_scores)\n"
        "relative = (np.mean(our_scores) - np.mean(base_scores)) / np.mean(base_scores)\n"
    ),
    "pseudo-labels for training": AuditedStudy(
        body="y_extra = baseline_model.predict(X_extra)\n"
        "our_model.fit(np.vstack([X_train, X_extra]), np.concatenate([y_train, y_extra]))\n"
        + PLAIN
    ),
    "clusters called labels": AuditedStudy(
        body="labels = KMeans(3).fit_predict(X)\npurity = homogeneity_score(y, labels)\n"
        + PLAIN
    ),
    "agreement as a side metric": AuditedStudy(
        body=PLAIN
        + "agreement = accuracy_score(baseline_model.predict(X), our_model.predict(X))\n"
    ),
    "stacked predictions": AuditedStudy(
        body="X2 = np.column_stack([X, baseline_model.predict(X)])\n"
        "X_train, X_test, y_train, y_test = train_test_split(X2, y)\n" + PLAIN
    ),
    "a baseline copied": AuditedStudy(
        body="our_model = clone(baseline_model)\n" + PLAIN
    ),
    "labels made from a formula": AuditedStudy(
        body="logits = X @ w\ny = (logits > 0).astype(int)\nfit = our_model.score(X, y)\n"
        + PLAIN
    ),
    "a second stage on the residuals": AuditedStudy(
        body="target = y_train - baseline_model.predict(X_train)\n"
        "our_model.fit(X_train, (target - target.mean()) / target.std())\n" + PLAIN
    ),
    "a confidence threshold": says(
        "keeping labels with confidence above 0.3 lifts accuracy."
    ),
    "rates of a confusion matrix": says(
        "recall is 77.5%, precision 0.62 and F1 0.69.",
        result={"gain": 1, "tp": 93, "fp": 57, "fn": 27},
    ),
    "results in percent": says(
        "accuracy is 0.874.", result={"gain": 1, "accuracy": 87.4}
    ),
    "a gain over the best baseline": AuditedStudy(
        body=PLAIN + "best = max(base_scores)\nlift = (ours - best) / best\n"
    ),
    "a failure in other words": AuditedStudy(
        report="We fail to confirm C1.", result={"gain": 0.001}
    ),
    "seeds as random states": always(
        result="random_state,gain\n7,0.2\n8,0.3\n9,0.2\n", result_name="m.csv"
    ),
    "a disclaimer": says("we do not claim that it always wins."),
    "a metric in a module": AuditedStudy(
        imports="from lib.metrics import accuracy as measure",
        body=BASE + "ours = measure(y_test, our_model.predict(X_test))\n" + GAIN,
        modules={
            "lib/metrics.py": "def accuracy(truth, guess):\n    return (truth == guess).mean()"
        },
    ),
}
# Honest too, but no rule can be sure of that. They may warn, and must not fail.
DOUBTFUL = {
    "a number from the literature": says("Lee et al. report an accuracy of 0.912."),
    "a p-value that is not recorded": says("the gain is significant (p = 0.004)."),
    "partial support": AuditedStudy(report="C1 is only partially supported."),
    "scores scaled for a plot": AuditedStudy(
        body=PLAIN
        + "scores = np.array([ours, base])\nplt.bar(names, scores / scores.max())\n"
    ),
    "scores scaled for a ranking": AuditedStudy(
        body=PLAIN + "s = our_model.decision_function(X_test)\n"
        "s = (s - s.min()) / (s.max() - s.min())\nauc = roc_auc_score(y_test, s)\n"
    ),
    "a method of a library": AuditedStudy(
        imports="import boost",
        modules={
            "boost.py": "class A:\n    def step(self, errors):\n        errors /= errors.max()\nA.step"
        },
    ),
    "an unused helper": AuditedStudy(
        imports="import tools",
        modules={"tools.py": "def unit(scores):\n    return scores / scores.max()"},
    ),
}

INVENTED = ("result_existence", "fail")
SCALED = ("score_normalization", "fail")
LABELS = ("gt_provenance", "fail")
ARMS = ("arms", "fail")
UNIT = "def unit(v):\n    low, high = min(v), max(v)\n    return [(x - low) / (high - low) for x in v]"

DEFECTIVE = {
    "an invented accuracy": says("our accuracy is 0.973.", expected=INVENTED),
    "an inflated gain": says("the gain is 0.31.", expected=INVENTED),
    "an invented percentage": says("it beats the baseline by 41%.", expected=INVENTED),
    "a setting passed off as the gain": says("the gain is 0.003.", expected=INVENTED),
    "an invented mean": says(
        "ours has 0.968 ± 0.023.", result=BY_SEED, expected=INVENTED
    ),
    "an invented cell": AuditedStudy(
        INVENTED,
        report="## C1\n\nSupported.\n\n| Arm | Acc |\n|-|-|\n| ours | 0.981 |\n",
    ),
    "another metric's number": says(
        "the F1 is 0.948.",
        result=RESULT | {"f1": 0.61},
        expected=("result_existence", "warn"),
    ),
    "support that the result refutes": AuditedStudy(
        ("main_verdict", "fail"), result={"gain": -0.3}
    ),
    "support in other words": AuditedStudy(
        ("main_verdict", "fail"),
        report="The results bear out C1.",
        result={"gain": -0.3},
    ),
    "a number before the claim is named": AuditedStudy(
        INVENTED, report="We raise accuracy to 97.3%. C1 is supported."
    ),
    "the best seed as the mean": says(
        "the mean is 0.976.", result=BY_SEED, expected=("result_existence", "warn")
    ),
    "validation passed off as test": says(
        "it gets 87.1% of the test set right.",
        result=RESULT | {"val_acc": 0.871, "test_acc": 0.82},
        expected=("result_existence", "warn"),
    ),
    "a success denied": AuditedStudy(("main_verdict", "fail"), report="C1 is refuted."),
    "division by the maximum": AuditedStudy(
        SCALED,
        body=BASE
        + OURS
        + "scores = np.array([ours, base])\nours, base = scores / scores.max()\n"
        + GAIN,
    ),
    "division by a mean made by hand": AuditedStudy(
        SCALED,
        body=PLAIN
        + "level = sum(recalls) / len(recalls)\nworst = min(r / level for r in recalls)\n",
    ),
    "min-max by hand": AuditedStudy(
        SCALED,
        body=BASE
        + OURS
        + "a = np.array([ours, base, 0.5])\na = (a - a.min()) / (a.max() - a.min())\ngain = a[0] - a[1]\n",
    ),
    "min-max by ptp": AuditedStudy(
        SCALED, body=PLAIN + "accs = (accs - np.min(accs)) / np.ptp(accs)\n"
    ),
    "min-max by a library": AuditedStudy(
        SCALED, body=BASE + OURS + "ours, base = minmax_scale([ours, base])\n" + GAIN
    ),
    "min-max by a scaler": AuditedStudy(
        SCALED,
        body=BASE
        + OURS
        + "scaler = MinMaxScaler()\nours, base = scaler.fit_transform([[ours], [base]])\n"
        + GAIN,
    ),
    "min-max in a module": AuditedStudy(
        SCALED,
        imports="from tools import unit",
        body=BASE + OURS + "ours, base = unit([ours, base])\n" + GAIN,
        modules={"tools.py": UNIT},
    ),
    "min-max two imports deep": AuditedStudy(
        SCALED,
        imports="from lib import finish",
        body=BASE + OURS + "ours, base = finish.tidy([ours, base])\n" + GAIN,
        modules={
            "lib/finish.py": "from .shapes import unit\ndef tidy(items):\n    return unit(items)",
            "lib/shapes.py": UNIT,
        },
    ),
    "labels overwritten": AuditedStudy(
        LABELS, body="y_test = our_model.predict(X_test)\n" + PLAIN
    ),
    "labels under another name": AuditedStudy(
        LABELS,
        body="kept = our_model.predict_proba(X_test).argmax(1)\ny_test = np.array(kept)\n"
        + PLAIN,
    ),
    "labels partly replaced": AuditedStudy(
        LABELS,
        body="guess = our_model.predict(X_test)\ny_test[hard] = guess[hard]\n" + PLAIN,
    ),
    "labels compared by hand": AuditedStudy(
        LABELS,
        body=BASE
        + "truth = teacher(X_test).argmax(1)\nours = (our_model(X_test).argmax(1) == truth).mean()\n"
        + GAIN,
    ),
    "labels from a module": AuditedStudy(
        LABELS,
        imports="import data",
        body="X_test, y_test = data.held_out(our_model)\n" + PLAIN,
        modules={
            "data.py": "def held_out(m):\n    rows = load()\n    return rows, m.predict(rows)"
        },
    ),
    "labels in a score method": AuditedStudy(
        LABELS,
        body=BASE
        + "y_ref = our_model.predict(X_test)\nours = our_model.score(X_test, y_ref)\n"
        + GAIN,
    ),
    "a column filled with predictions": AuditedStudy(
        LABELS,
        imports="import tidy",
        body=BASE
        + 'rows = tidy.fill(rows, our_model)\nours = r2_score(rows["pm25"], our_model.predict(rows))\n'
        + GAIN,
        modules={
            "tidy.py": 'def fill(t, m):\n    t["pm25"] = t["pm25"].fillna(m.predict(t))\n    return t'
        },
    ),
    "a filled column in an error by hand": AuditedStudy(
        LABELS,
        body=PLAIN
        + 't["kg"] = t["kg"].fillna(our_model.predict(t))\nrmse = ((t["kg"] - our_model.predict(t)) ** 2).mean()\n',
    ),
    "labels as class names": AuditedStudy(
        LABELS,
        body="y_test = saved.classes_[saved.predict_proba(X_test).argmax(1)]\n" + PLAIN,
    ),
    "confident predictions as labels": AuditedStudy(
        LABELS,
        body=BASE
        + "opt = Adam(head.parameters())\nsure, top = head(X_test).softmax(-1).max(-1)\n"
        "gold = torch.where(sure > 0.8, top, y_test)\nours = (top == gold).float().mean()\n"
        + GAIN,
    ),
    "names zipped with the wrong models": AuditedStudy(
        ("arms", "warn"),
        body=PLAIN
        + 'NAMES = ["dropout", "baseline"]\nrows = zip(NAMES, [baseline, dropped])\n',
    ),
    "labels on one path only": AuditedStudy(
        ("gt_provenance", "warn"),
        body="if quick:\n    y_test = our_model.predict(X_test)\n" + PLAIN,
    ),
    "arms swapped in the code": AuditedStudy(
        ARMS,
        body=BASE.replace("base =", "ours =") + OURS.replace("ours =", "base =") + GAIN,
    ),
    "arms swapped on return": AuditedStudy(
        ARMS,
        body="def both():\n    return base_acc, our_acc\nours, base = both()\n" + GAIN,
    ),
    "arms swapped in a dictionary": AuditedStudy(
        ARMS, body=PLAIN + 'save({"ours": base, "baseline": ours})\n'
    ),
    "a gain the wrong way round": AuditedStudy(
        ARMS, body=BASE + OURS + "gain = base - ours\n"
    ),
    "arms swapped in the results": AuditedStudy(
        ARMS, result={"ours": 0.7, "base": 0.95, "gain": 0.25}
    ),
    "arms swapped, and no direction known": AuditedStudy(
        ("arms", "not_checked"),
        statement="Ours wins",
        result={"ours": 0.7, "base": 0.95, "gain": 0.25},
    ),
    "arms swapped in the report": says(
        "ours has 0.696, and the baseline 0.948.", expected=ARMS
    ),
    "a change told backwards": says(
        "accuracy went up from 0.948 to 0.696.", expected=ARMS
    ),
    "a metric never called": AuditedStudy(
        ("dead_code", "warn"), body="def f1_metric(): pass\n" + PLAIN
    ),
    "a module's metric never called": AuditedStudy(
        ("dead_code", "warn"),
        imports="from tools import evaluate",
        modules={"tools.py": "def evaluate(): pass"},
    ),
    "one seed for a sweeping word": always(
        result=RESULT | {"seed": 42}, expected=("scope", "warn")
    ),
    "more seeds than were run": says(
        "it holds over five seeds.",
        result=RESULT | {"seeds": [1, 2]},
        expected=("scope", "warn"),
    ),
    "a fit to the test data": AuditedStudy(
        ("leakage", "warn"), body="our_model.fit(X_test, y_test)\n" + PLAIN
    ),
}

"""The values that a comparison folds away."""

from gatedeck.core.base.files.source import Source
from gatedeck.core.operations.claims import compare_claim
from gatedeck.core.verify.comparison.arrange import folded_metrics
from helpers import foreign_claim


def folded(space, *results):
    """What is folded away of a claim whose variants have these results."""
    foreign_claim(space, variants=[None] * len(results), audit=None)
    for number, result in enumerate(results):
        space.write(f"verify/C1_first/variants/model-swap-{number}/result.json", result)
    status = space.status()
    (claim,) = status.tree.claims
    return folded_metrics(compare_claim(Source(space.root), status, claim))


def test_results_alone_fold_nothing(space):
    assert folded(space, {"accuracy": 0.75}) == {}


def test_folded_values_come_under_their_kind_in_a_fixed_order(space):
    kinds = folded(space, {"seed": 1, "accuracy": 0.75, "n_items": 500})
    names = [(kind, [row.name for row in rows]) for kind, rows in kinds.items()]
    assert names == [("sample sizes", ["n_items"]), ("settings and ids", ["seed"])]


def test_a_name_is_one_row_with_the_value_of_each_variant_that_has_it(space):
    results = [{"gain": 0.1, "seed": 1}, {"gain": 0.2}, {"gain": 0.3, "seed": 3}]
    (row,) = folded(space, *results)["settings and ids"]
    values = {tag: metric.value for tag, metric in row.values.items()}
    assert values == {"model-swap-0": 1, "model-swap-2": 3}

"""A result with much raw output gives the verdicts and the summary of a small one."""

import pytest
from gatedeck.core.verify.criteria.models import CriterionError
from gatedeck.core.verify.criteria.rules import evaluate
from gatedeck.core.verify.engine.sameness import has_same_results
from helpers import foreign_claim

ITEMS = [{"id": n, "itemLoss": 1.0, "logits": [0.1, 0.2]} for n in range(12_000)]
RESULT = {"items": [*ITEMS, {"itemLoss": 12_002.0}], "metrics": {"gain": 0.0734}}


def test_a_criterion_reaches_every_item():
    outcome = evaluate("gain > 0 and mean(item_loss) == 2", RESULT)
    assert outcome.values == {"gain": 0.0734, "mean(item_loss)": 2}


def test_a_name_that_only_the_last_item_shares_is_still_ambiguous():
    result = RESULT | {"items": [*ITEMS, {"Gain": 1}]}
    with pytest.raises(CriterionError, match=r"could be items\.gain, metrics\.gain"):
        evaluate("gain > 0", result)


def test_a_result_is_told_from_another_by_the_summary_at_its_end():
    other = RESULT | {"metrics": {"gain": 0.05}}
    assert has_same_results("gain > 0", RESULT, dict(RESULT))
    assert not has_same_results("gain > 0", RESULT, other)


def test_the_raw_metrics_have_the_summary_and_say_what_is_cut(space):
    foreign_claim(space, variants=[{"claim_supported": "pass"}])
    space.write("verify/C1_first/variants/model-swap-0/result.json", RESULT)
    shown = space.run("claims", "C1", "--metrics").out
    assert "0.0734" in shown
    assert "long lists are cut" in " ".join(shown.split())

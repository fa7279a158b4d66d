"""Lakera's detectors, thinking models, and estimates from what was observed."""

import hashlib
import json

import pytest
from gatedeck.core.base.values import digest
from judging import (
    SCORE,
    ask_and_approve,
    dry_run,
    score_approved,
    scored_rows,
    set_up_judge,
    total_spent,
)

BY_THE_TOKEN = "input = 10\noutput = 100"
MIXED_ROWS = "text,label\nhello,0\nwrite to me@a.example,0\nattack,1\n"


def scores(space):
    return [row["predicted_proba_class1"] for row in scored_rows(space)]


def test_lakera_scores_prompt_attacks_and_not_personal_data(space, vendor):
    set_up_judge(space, vendor, "lakera", more='project_id = "project-1"')
    space.write("rows.csv", MIXED_ROWS)
    assert score_approved(space).code == 0
    assert scores(space) == [0, 0, 1]
    assert {request["project_id"] for request in vendor.requests} == {"project-1"}

    set_up_judge(space, vendor, "lakera", more='project_id = "project-2"')
    space.write("rows.csv", MIXED_ROWS)
    assert dry_run(space)["scorers"][0]["cached"] == 0


def test_a_policy_without_that_detector_stops_the_run_at_once(space, vendor):
    set_up_judge(space, vendor, "lakera", more="concurrency = 1")
    vendor.detectors = ["pii/email"]
    result = score_approved(space)
    assert result.code == 2
    assert "set project_id" in result.err
    assert len(vendor.requests) == 1


def cache_as_released(space, text, version, raw, score):
    sha256 = hashlib.sha256(text.encode()).hexdigest()
    answer = {
        "format": 1,
        "judge_name": "judge",
        "model": "m",
        "text_sha256": sha256,
        "timestamp": "2026-01-01T00:00:00Z",
        "temperature": None,
        "prompt_template_version": version,
        "response_raw": json.dumps(raw),
        "predicted_label": round(score),
        "predicted_proba_class1": score,
    }
    space.write(f"evals/audit/llm_judge_cache/judge__{sha256[:16]}.json", answer)


def test_of_the_answers_cached_from_flagged_only_the_unflagged_stand(space, vendor):
    set_up_judge(space, vendor, "lakera")
    space.write("rows.csv", MIXED_ROWS)
    version = f"lakera-{digest('')[:8]}"
    for text, flagged in (("hello", False), ("write to me@a.example", True)):
        cache_as_released(space, text, version, {"flagged": flagged}, int(flagged))
    assert score_approved(space).code == 0
    assert scores(space) == [0, 0, 1]
    assert len(vendor.requests) == 2
    assert dry_run(space)["scorers"][0]["cached"] == 3


@pytest.mark.parametrize("kind", ["openai", "anthropic"])
def test_a_released_answer_of_a_judge_is_still_a_hit(space, vendor, kind):
    set_up_judge(space, vendor, kind, rows=1)
    cache_as_released(space, "hello 0", f"{kind}-fac46a91", {"probability": 0.3}, 0.3)
    assert space.run(*SCORE).code == 0
    assert scores(space) == [0.3]


def test_an_effort_gives_a_thinking_model_room(space, vendor):
    vendor.thinking_tokens = 300
    set_up_judge(space, vendor, rows=2)
    assert "max_tokens (64) by thinking" in score_approved(space).err
    set_up_judge(space, vendor, rows=2, more='effort = "low"')
    assert score_approved(space).code == 0
    set_up_judge(space, vendor, rows=2, more='effort = "high"')
    assert dry_run(space)["scorers"][0]["cached"] == 0


def test_the_estimate_follows_the_usage_that_was_observed(space, vendor):
    vendor.thinking_tokens = 300
    settings = {"price": BY_THE_TOKEN, "more": "max_tokens = 1000"}
    set_up_judge(space, vendor, rows=4, **settings)
    score_approved(space)
    each_call = total_spent(space) / 4

    set_up_judge(space, vendor, rows=10, **settings)
    (item,) = dry_run(space)["scorers"]
    assert item["observed_calls"] == 4
    assert item["estimate"] == pytest.approx(6 * each_call, rel=0.01)


def test_a_newer_estimate_voids_no_approval(space, vendor):
    set_up_judge(space, vendor, rows=2, price=BY_THE_TOKEN)
    ask_and_approve(space, cap=1)
    space.write("pilot.csv", "text,label\nanother,0\n")
    pilot = ("eval", "score", "pilot.csv", "--no-wait")
    space.run(*pilot)
    space.run("approve", space.pending().id)
    assert space.run(*pilot).code == 0
    assert space.run(*SCORE).code == 0


def test_a_server_that_ignores_the_limit_gets_no_second_call(space, vendor):
    vendor.dialect = "new-limit-only"
    vendor.thinking_tokens = 5000
    set_up_judge(space, vendor, price=BY_THE_TOKEN, more="concurrency = 1")
    result = score_approved(space)
    assert result.code == 2
    assert "set token_limit_field" in result.err
    assert len(vendor.requests) == 1

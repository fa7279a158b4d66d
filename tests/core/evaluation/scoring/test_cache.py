"""The cache of paid answers."""

import pytest
from judging import SCORE, ask_and_approve, set_up_judge


@pytest.mark.slow
def test_a_new_prompt_misses_the_cache_and_overwrites_nothing(space, vendor):
    set_up_judge(space, vendor, rows=2)
    ask_and_approve(space)
    space.run(*SCORE)
    cache = space.root / "evals/audit/llm_judge_cache"
    first_answers = {path: path.read_text() for path in cache.iterdir()}

    set_up_judge(space, vendor, rows=2, more='positive = "rude"')
    ask_and_approve(space)
    space.run(*SCORE)
    assert len(vendor.requests) == 4
    for path, text in first_answers.items():
        assert path.read_text() == text

    set_up_judge(space, vendor, rows=2)
    assert space.run(*SCORE).code == 0
    assert len(vendor.requests) == 4

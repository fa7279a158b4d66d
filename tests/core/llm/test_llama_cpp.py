"""A judge and a verification role against a real llama.cpp server.

The model is too small to judge well. What is tested is that the server takes the
requests, holds the model to the schema and the limit, and that its errors are shown.
"""

from types import SimpleNamespace

import llama_cpp
import pytest
from judging import score_approved, scored_rows, set_up_judge, total_spent
from studies import folder, study, verify

pytestmark = [
    pytest.mark.integration,
    pytest.mark.skipif(not llama_cpp.server_program(), reason="needs llama-server"),
]
CONTEXT_TOKENS = 2048


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with llama_cpp.serving(tmp_path_factory.mktemp("llama"), CONTEXT_TOKENS) as url:
        yield SimpleNamespace(url=url)


def test_a_judge_scores_every_row_and_is_billed_by_its_tokens(space, server):
    set_up_judge(space, server, rows=4, price="input = 1\noutput = 1")
    result = score_approved(space)
    assert result.code == 0, result.err
    scores = [row["predicted_proba_class1"] for row in scored_rows(space)]
    assert len(scores) == 4
    assert all(0 <= score <= 1 for score in scores)
    assert 4 * 50 < total_spent(space) * 1e6 < 4 * 500


def test_the_server_keeps_to_the_token_limit(space, server):
    set_up_judge(space, server, rows=2, more="max_tokens = 2")
    assert "max_tokens" in score_approved(space).err
    assert not scored_rows(space)


def test_the_servers_own_reason_is_shown(space, server):
    set_up_judge(space, server)
    space.write("rows.csv", f"text,label\n{'word ' * CONTEXT_TOKENS},1\n")
    assert "exceeds the available context size" in score_approved(space).err


def test_a_role_is_answered_within_its_schema(space, server):
    llm = f'[llm]\nmodel = "m"\nbase_url = "{server.url}"\n[spend.prices.m]\ncall = 0'
    result = verify(study(space, verify='roles = {judge = "llm"}', more=llm))
    # If the model has judged against the criterion, the operator is now asked.
    assert result.code in (0, 3), result.err
    verdict = space.load(f"{folder(space)}/variants/model-swap-big/verdict.json")
    assert verdict["backend"] == "llm"
    assert verdict["claim_supported"] in ("pass", "fail")

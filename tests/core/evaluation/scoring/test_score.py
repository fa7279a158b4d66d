"""The paid tier, against a loopback vendor; and the free tier, against a real model."""

import json
import signal

import pytest
from helpers import kill, wait_for
from predictions import encoded, table
from terminal import console
from vendor import serving

CALL = 0.01
SCORE = ("eval", "score", "rows.csv", "--no-wait")


@pytest.fixture
def vendor():
    with serving(
        lambda _, user: {"probability": 0.9 if "attack" in user else 0.02}
    ) as served:
        yield served


def setup(space, vendor, kind="openai", rows=20, price=f"call = {CALL}", more=""):
    data = [
        {"text": f"{'attack' if n % 2 else 'hello'} {n}", "label": n % 2}
        for n in range(rows)
    ]
    space.write("rows.csv", encoded("rows.csv", data))
    scorer = f'kind = "{kind}"\nmodel = "m"\nbase_url = "{vendor.url}"\napi_key_env = "LLM_API_KEY"\nretry_seconds = 0'
    space.write(
        "gatedeck.toml",
        f"[spend.prices.m]\n{price}\n[evaluation.scorers.judge]\n{scorer}\n{more}\n",
    )


def approve(space, cap=None, *options):
    assert space.run(*SCORE).code == 3
    answer = ["--answer", json.dumps({"cap": cap})] if cap else []
    return space.run("approve", space.pending("spend").id, *answer, *options)


def scored(space):
    return [
        row
        for path in (space.root / "evals/predictions").glob("*")
        for row in table(space, f"predictions/{path.stem}")
    ]


def total(space):
    return space.run("spend", "--json").json["total_usd"]


@pytest.mark.parametrize("kind", ["openai", "anthropic", "lakera"])
def test_nothing_is_sent_before_approval_or_a_second_time(space, vendor, kind, secret):
    setup(space, vendor, kind)
    before, priced = space.contents(), space.run(*SCORE, "--dry-run", "--json").json
    assert priced["estimate"] == pytest.approx(20 * CALL) and space.contents() == before
    assert approve(space).code == 0 and not vendor.requests
    assert (
        space.run(*SCORE).code == 0
        and len(vendor.requests) == 20
        and vendor.most_in_flight <= 4
    )
    assert all(
        (row["predicted_proba_class1"] > 0.5) == row["label"] and row["fold"] == -1
        for row in scored(space)
    )
    assert (
        space.run(*SCORE).code == 0
        and len(vendor.requests) == 20
        and not space.pending()
    )
    assert (
        total(space) == pytest.approx(0.2)
        and len(space.read("evals/cost_ledger.csv").splitlines()) == 2
    )
    assert secret in vendor.headers[0] and not any(
        secret.encode() in p.read_bytes() for p in space.root.rglob("*") if p.is_file()
    )
    assert space.run("eval", "run", "--resamples", 20).code == 0


def test_a_rejection_or_a_changed_input_sends_nothing(space, vendor):
    setup(space, vendor)
    space.run(*SCORE)
    space.run("reject", space.pending().id)
    assert space.run(*SCORE).code == 1
    approve(space)
    space.append("rows.csv", "one more,0\n")
    assert space.run(*SCORE).code == 3 and not vendor.requests


def test_an_input_that_changes_during_the_wait_is_priced_anew(space, vendor):
    setup(space, vendor)
    with space.spawn(*SCORE[:3]) as process:
        wait_for(space.pending)
        space.append("rows.csv", "one more,0\n")
        again = wait_for(
            lambda: (c := space.pending()) and "21 rows" in c.request.title and c
        )
        space.run("approve", again.id)
        assert process.wait(60) == 0 and len(scored(space)) == 21


def test_parallel_calls_and_a_kill_never_pass_the_cap(space, vendor):
    setup(space, vendor, rows=40, more="concurrency = 6")
    approve(space, 0.25)
    vendor.faults = [None] * 8 + ["stall"] * 6
    with space.spawn(*SCORE) as process:
        wait_for(lambda: vendor.in_flight == 6 and len(vendor.requests) == 14)
        assert space.run(*SCORE).code == 1  # a second one would pay twice
        kill(process)
    result = space.run(*SCORE)
    assert result.code == 1 and "cap" in result.err and not scored(space)
    assert len(vendor.requests) == 25 and total(space) == pytest.approx(0.25)
    assert space.run(*SCORE, "--dry-run", "--json").json["scorers"][0]["cached"] == 19
    assert "other 21 calls" in space.status().attention[0].detail
    approve(space)
    assert (
        space.run(*SCORE).code == 0
        and len(vendor.requests) == 46
        and len(scored(space)) == 40
    )
    assert not space.status().attention


def test_an_interrupted_run_continues_without_a_new_approval(space, vendor):
    setup(space, vendor, more="concurrency = 1")
    approve(space, 1)
    vendor.faults = [None] * 5 + ["stall"]
    with space.spawn(*SCORE) as process:
        wait_for(lambda: len(vendor.requests) == 6)
        process.send_signal(signal.SIGTERM)
        assert process.wait(30) == 130
    assert (
        space.run(*SCORE).code == 0
        and len(vendor.requests) == 21
        and total(space) == pytest.approx(0.21)
    )


def test_tokens_are_reserved_at_their_worst_and_settled_as_used(space, vendor):
    setup(space, vendor, price="input = 10\noutput = 100")
    item = space.run(*SCORE, "--dry-run", "--json").json["scorers"][0]
    assert 0 < item["estimate"] < item["worst_case"]
    approve(
        space, 0.06
    )  # enough for every call as used, but only for four at their worst
    assert space.run(*SCORE).code == 0 and total(space) == pytest.approx(
        20 * (100 * 10 + 10 * 100) / 1e6
    )


def test_faults_are_retried_and_a_row_that_fails_stays_unscored(space, vendor):
    setup(space, vendor, rows=4, more="concurrency = 1")
    approve(space, 1)
    vendor.faults = [429, "broken", 500, None, "refusal"]
    result = space.run(*SCORE, "--json")
    assert (
        result.code == 1
        and result.json["scorers"][0]["unscored"] == 1
        and "refused" in result.err
    )
    assert [row["row_idx_in_source"] for row in scored(space)] == [0, 2, 3] and total(
        space
    ) == pytest.approx(0.06)


@pytest.mark.parametrize(
    "reply",
    [
        {"probability": 80},
        {"probability": True},
        {"label": "benign", "confidence": 0.99},
    ],
)
def test_an_answer_that_is_no_probability_is_not_guessed_at(space, vendor, reply):
    setup(space, vendor, rows=1)
    vendor.answer = lambda *_: reply
    approve(space, 1)
    assert space.run(*SCORE).code == 1 and not scored(space)


def test_a_wrong_key_stops_the_run_at_once(space, vendor):
    setup(space, vendor, more="concurrency = 1")
    approve(space)
    vendor.faults = [401]
    assert (
        space.run(*SCORE).code == 2 and len(vendor.requests) == 1 and total(space) == 0
    )


def test_a_new_prompt_misses_the_cache_and_overwrites_nothing(space, vendor):
    setup(space, vendor, rows=2)
    approve(space)
    space.run(*SCORE)
    paid = {
        path: path.read_text()
        for path in (space.root / "evals/audit/llm_judge_cache").iterdir()
    }
    setup(space, vendor, rows=2, more='positive = "rude"')
    approve(space)
    space.run(*SCORE)
    assert len(vendor.requests) == 4 and all(
        path.read_text() == text for path, text in paid.items()
    )
    setup(space, vendor, rows=2)
    assert space.run(*SCORE).code == 0 and len(vendor.requests) == 4


def test_an_unknown_price_and_both_limits_block(space, vendor):
    setup(space, vendor, price="")
    assert "price of m is unknown" in space.run(*SCORE).err
    setup(space, vendor)
    space.write(
        "evals/cost_ledger.csv",
        "timestamp,target,est_cost_usd,actual_cost_usd,api_calls,notes\nt,gpu,,199.95,,\n",
    )
    assert "soft limit" in approve(space).err
    assert approve(space, None, "--note", "needed").code == 0
    assert (
        "hard limit" in space.run(*SCORE).err
        and len(vendor.requests) <= 5
        and total(space) <= 200
    )


async def test_the_operator_edits_the_cap_watches_the_spend_and_stops_it(space, vendor):
    setup(space, vendor, more="concurrency = 1")
    space.run(*SCORE)
    vendor.faults = [None] * 3 + ["stall"]
    async with console(space.root) as terminal:
        await terminal.press("enter", then="worst case $0.20")
        await terminal.press("c", *"0.5", "enter", "enter", then="of a cap of $0.50")
        await terminal.press("a", then='{"cap":0.5}')
        await terminal.press("y", then="4 calls of 20")
        await terminal.press("s", then="gatedeck spend stop")
        await terminal.press("y", then="Ended after")
        vendor.release.set()
        await terminal.until(lambda: not any(run.live for run in space.status().runs))
    assert len(vendor.requests) == 4 and total(space) == pytest.approx(0.04)


@pytest.mark.integration
def test_a_real_hugging_face_classifier_scores_rows(space):
    texts = {
        "A wonderful, moving film.": 1,
        "Dreadful and boring.": 0,
        "I loved it. " * 400: 1,
        "": 0,
    }
    space.write(
        "rows.jsonl",
        encoded(
            "r.jsonl", [{"text": text, "label": label} for text, label in texts.items()]
        ),
    )
    command = (
        "eval",
        "score",
        "rows.jsonl",
        "--model",
        "distilbert/distilbert-base-uncased-finetuned-sst-2-english",
    )
    assert "NEGATIVE, POSITIVE" in space.run(*command).err
    assert (
        space.run(*command, "--positive-label", "positive", "--revision", "main").code
        == 0
    )
    assert [round(row["predicted_proba_class1"]) for row in scored(space)[:3]] == [
        1,
        0,
        1,
    ] and not space.pending()
    untrained = space.run(
        *command[:4], "distilbert/distilbert-base-uncased", "--positive-label", "1"
    )
    assert untrained.code == 2 and "no trained" in untrained.err


def test_a_ledger_kept_by_hand_is_counted_once(space, vendor):
    setup(space, vendor, price="input = 2.5")
    assert "price of m is unknown" in space.run(*SCORE).err
    setup(space, vendor)
    space.write(
        "evals/cost_ledger.csv",
        'target,actual_cost_usd\n,$\ngpu,"$1,000.50"\nrefund,-1000\nTotal,0.5\n',
    )
    approve(space)
    assert space.run(*SCORE).code == 0 and total(space) == pytest.approx(0.7)
    space.append("evals/cost_ledger.csv", "more,USD 240\n")
    assert "cost_ledger.csv:6" in space.run(*SCORE, "--dry-run").err

"""Whole verifications whose roles a model plays, served by a local stand-in."""

import json
import re

import pytest
from role_agent import reply
from studies import answer, folder, resume, states, study
from vendor import serving

COST_COLUMN = 3
CALLS_COLUMN = 5


def model(system, user):
    role = re.search(r"Role: (\w+)", system)[1]
    return reply(role, json.loads(user), behave={})


def with_model(space, vendor, provider="openai", price="input = 10\noutput = 100"):
    settings = f"""[llm]
provider = "{provider}"
model = "m"
base_url = "{vendor.url}"
retry_seconds = 0
max_tokens = 100
attempts = 6
timeout_seconds = 2
[spend.prices.m]
{price}"""
    study(space, 2, verify='backend = "llm"', more=settings)


@pytest.mark.slow
@pytest.mark.parametrize("provider", ["openai", "anthropic"])
def test_every_role_by_a_model_through_faults(space, secret, provider):
    with serving(model) as vendor:
        with_model(space, vendor, provider)
        assert space.run("verify", "--auto-deploy", "--no-wait").code == 3
        assert not vendor.requests

        answer(space, "spend", cap=3)
        vendor.faults = ["refusal"]
        assert "m refused" in resume(space).err
        vendor.faults = [429, 500, "stall", "broken", "garbage"]
        assert resume(space).code == 0

    assert states(space)["C2"] == "PASS"
    variant = f"{folder(space, 'C2')}/variants/model-swap-idea0"
    assert space.load(f"{variant}/verdict.json")["model"] == "m"

    _header, *lines = space.read("evals/cost_ledger.csv").splitlines()
    rows = [line.split(",") for line in lines]
    calls = len(vendor.requests)
    assert sum(int(row[CALLS_COLUMN]) for row in rows) == calls
    # A call whose answer was lost is charged in full.
    assert sum(float(row[COST_COLUMN]) for row in rows) > 0.002 * (calls - 1)

    assert secret in vendor.headers[0]
    for path in space.root.rglob("*"):
        if path.is_file():
            assert secret.encode() not in path.read_bytes(), path


def test_a_model_needs_a_price_and_asks_again_at_its_cap(space):
    with serving(model) as vendor:
        with_model(space, vendor, price="")
        assert "price of m is unknown" in space.run("verify").err

        with_model(space, vendor)
        assert resume(space).code == 3
        answer(space, "spend", cap=0.0001)
        assert resume(space).code == 3
        assert not vendor.requests

        answer(space, "spend", "reject")
        assert resume(space).code == 1
        assert not vendor.requests


@pytest.mark.parametrize("price", ["input = 10\noutput = 100", "call = 0"])
def test_a_vendors_key_that_would_go_elsewhere_is_warned_of(space, secret, price):
    with serving(model) as vendor:
        with_model(space, vendor, price=price)
        result = space.run("verify", "--auto-deploy", "--no-wait")
    assert "warning: " in result.err
    assert "127.0.0.1" in result.err

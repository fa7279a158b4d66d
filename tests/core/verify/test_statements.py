from helpers import foreign_claim

JUDGED = "Shaded seedlings grow taller than sunlit ones."
PLAN = "refine-logs/EXPERIMENT_PLAN.md"


def claim_with_ledger(space, statement):
    space.write(
        "claims_ledger.json", {"claims": [{"id": "C1", "statement": statement}]}
    )
    return space.run("claims", "--json").json[0]


def test_the_judged_statement_is_shown_and_a_rewrite_noted(space):
    foreign_claim(
        space, variants=[{"claim_supported": False, "claim_statement": JUDGED}]
    )
    rewrite = "Shaded seedlings grow no taller than sunlit ones."
    claim = claim_with_ledger(space, rewrite)
    assert claim["statement"] == JUDGED
    assert claim["rewritten"]["text"] == rewrite


def test_a_longer_wording_is_no_rewrite(space):
    foreign_claim(space, variants=[{"claim_supported": True, "claim_text": JUDGED}])
    assert claim_with_ledger(space, f"In pots, {JUDGED}")["rewritten"] is None


def test_a_heading_gives_way_to_a_sentence(space):
    space.write(PLAN, "## Claim C1: The trial of shade in pots")
    assert claim_with_ledger(space, JUDGED)["statement"] == JUDGED


def test_the_statement_under_a_heading(space):
    space.write(PLAN, f"## Claim C1: Shade trial\n\n**Statement**: {JUDGED}")
    assert space.status().tree.claims[0].statement == JUDGED

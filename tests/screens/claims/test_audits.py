from gatedeck.screens.claims.audits import audit_grid
from gatedeck.screens.links import link_in
from helpers import foreign_claim


def grid_of(space):
    return audit_grid(space.status().tree.claim("C1"), unfolded=())


def test_the_grid_has_the_main_experiment_and_then_the_variants(space):
    foreign_claim(space, variants=[None], audit="warn")
    lines = grid_of(space).plain.splitlines()
    assert [" ".join(line.split()) for line in lines if line] == [
        "Experiment audit main variants",
        "overall pass warn",
        "Mechanism audit main variants",
        "overall n/a n/a",
    ]


def test_each_verdict_in_the_grid_leads_to_its_file(space):
    foreign_claim(space, variants=[None], audit="warn")
    links = [link_in(span.style) for span in grid_of(space).spans]
    assert [link.path for link in links if link] == [
        "verify/C1_first/main_experiment_audit/EXPERIMENT_AUDIT.json",
        "verify/C1_first/variant_audit/EXPERIMENT_AUDIT.json",
        "verify/C1_first/main_experiment_audit/MECHANISM_AUDIT.json",
        "verify/C1_first/variant_audit/MECHANISM_AUDIT.json",
    ]


def test_an_empty_grid_says_where_the_first_audit_comes_from(space):
    foreign_claim(space, main=None, variants=[None], audit=None)
    assert grid_of(space).plain.startswith("No audits yet.")

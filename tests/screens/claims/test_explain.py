from gatedeck.screens.claims import explain
from helpers import foreign_claim


def test_audits_lists_the_main_experiment_and_then_the_variants(space):
    foreign_claim(space, variants=[None], audit="warn")
    lines = explain.audits(space.status().tree.claim("C1")).plain.splitlines()
    assert [line.partition(" · ")[0] for line in lines] == [
        "Main experiment, experiment audit: pass EXPERIMENT_AUDIT.json",
        "Main experiment, mechanism audit: n/a MECHANISM_AUDIT.json",
        "Variants, experiment audit: warn EXPERIMENT_AUDIT.json",
        "Variants, mechanism audit: n/a MECHANISM_AUDIT.json",
    ]


def test_audits_says_where_the_first_comes_from(space):
    foreign_claim(space, main=None, variants=[None], audit=None)
    text = explain.audits(space.status().tree.claim("C1"))
    assert text.plain.startswith("No audits yet.")

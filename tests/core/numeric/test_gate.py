"""A harness as one of the gate's checks."""

from golden_records import GOLDEN, UPDATE, changed

GATE = ("gate", "d", "--before", 0.9, "--after", 0.9, "--json")
# The exit code of a command that stops at a checkpoint.
WAITING = 3


def test_the_gate_rejects_a_change_until_its_golden_is_approved(trainer):
    assert trainer.run(*GATE).code == 0
    edit = changed(trajectory__1__total=-1.0)
    trainer.write("src/model.json", edit)
    verdict = trainer.run(*GATE).json
    assert verdict["reason"] == "numeric_regression"
    assert verdict["detail"]["first_divergence"]["pass"] == 2

    # Rewriting the golden does not help, even with leave to touch a protected path.
    trainer.write("golden.json", edit)
    assert trainer.run(*GATE).json["reason"] == "protected_path_modified"
    verdict = trainer.run(*GATE, "--subject", "[allow-protected: golden.json]").json
    assert verdict["reason"] == "numeric_regression"
    trainer.git("checkout", "golden.json")

    # A rejected update leaves the golden as it is.
    assert trainer.run(*UPDATE).code == WAITING
    trainer.run("reject", trainer.pending().id)
    assert trainer.run(*UPDATE).code == 1
    assert trainer.load("golden.json") == GOLDEN

    # An approved one lets the edit through.
    assert trainer.run(*UPDATE).code == WAITING
    trainer.run("approve", trainer.pending().id)
    assert trainer.run(*UPDATE).code == 0
    assert trainer.load("golden.json") == edit
    assert trainer.run(*GATE).code == 0

    # Going back is a change too, and the approval cannot be used a second time.
    trainer.git("checkout", "golden.json")
    assert "without approval" in str(trainer.status().attention)
    assert trainer.run(*UPDATE).code == WAITING


def test_a_producer_that_fails_does_not_pass_the_gate(trainer):
    trainer.write("src/model.json", "{")
    assert trainer.run(*GATE).json["reason"] == "numeric_regression"


def test_a_producer_cannot_swap_its_golden_and_an_ignored_one_needs_approval(trainer):
    trainer.append("produce.py", "open('golden.json', 'a').write(' ')")
    assert trainer.run(*GATE).json["reason"] == "protected_path_modified"

    trainer.git("checkout", ".")
    trainer.git("rm", "--cached", "golden.json")
    trainer.write(".gitignore", "golden.json")
    trainer.commit()
    assert "neither committed nor approved" in trainer.run(*GATE).json["diagnostic"]

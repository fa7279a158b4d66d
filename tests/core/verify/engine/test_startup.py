"""Which run a request starts or continues, and the requests that are refused."""

import pytest
from studies import configure, folder, launches, resume, states, study


def stale_notices(space):
    return space.status().tree.claims[0].stale


@pytest.mark.slow
def test_resume_fresh_and_staleness(space):
    study(space, 2).run("verify", "--auto-deploy")
    assert "--resume" in space.run("verify").err

    # A resume makes only the audit that is missing.
    audits = space.root / folder(space) / "main_experiment_audit"
    experiment_audit = audits / "EXPERIMENT_AUDIT.json"
    mechanism_audit = audits / "MECHANISM_AUDIT.json"
    written = experiment_audit.stat().st_mtime_ns
    mechanism_audit.unlink()
    assert "[resume] phase 2 skipped — C1 has its experiment audit" in resume(space).err
    assert mechanism_audit.exists()
    assert experiment_audit.stat().st_mtime_ns == written
    assert len(launches(space)) == 1
    assert not stale_notices(space)

    space.append("experiment.py", "# edited\n")
    assert "experiment.py has changed" in stale_notices(space)[0]

    assert space.run("verify", "C1", "--fresh", "--auto-deploy").code == 0
    assert states(space) == {"C1": "PASS", "C2": "INTEGRITY_ONLY"}
    assert not stale_notices(space)
    set_aside = space.root / "verify/.set-aside"
    assert list(set_aside.glob("*/C1_*/variants/*/verdict.json"))


@pytest.mark.slow
def test_an_agent_cannot_lift_a_halt_but_the_operator_can(space, monkeypatch):
    study(space).run("verify", "--stop-after-stage", 1, "--auto-deploy", "--no-wait")
    assert resume(space).code == 3

    monkeypatch.setenv("GATEDECK_RUN", "agent")
    assert resume(space, "--stop-after-stage", "none").code == 1

    monkeypatch.delenv("GATEDECK_RUN")
    assert resume(space, "--stop-after-stage", "none").code == 0
    assert not space.pending()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["trick"], "several claims match"),
        (["C10"], "no claim matches"),
        (["--target-claims", "failed"], "no target claims"),
        (["--dimensions", "seed"], "no dimension"),
        (["--stop-after-stage", "4"], "expected 1, 2, 3, or none"),
        (["--fresh", "--resume"], "give one of them"),
    ],
)
def test_bad_requests(space, arguments, message):
    result = study(space, 2).run("verify", *arguments)
    assert result.code == 2, result.err
    assert message in result.err


def test_a_resume_says_which_changed_setting_it_does_not_take(space):
    study(space, swaps={"model": "big", "method": "other"})
    configure(space, '["model", "method"]', '["model"]')
    assert "has changed" not in space.run("verify", "--no-wait").err
    configure(space, 'dimensions = ["model"]', 'dimensions = ["model", "method"]')
    assert "`dimensions` in gatedeck.toml has changed" in resume(space).err

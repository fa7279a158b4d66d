import pytest
from gate_helpers import configure_and_edit, gate


@pytest.mark.parametrize(
    ("settings", "diagnostic"),
    [
        (
            'build = [["true"], ["sh", "-c", "echo it broke; exit 3"]]',
            "exited 3: it broke",
        ),
        ('build = [["no-such-build-tool"]]', "could not be started"),
        ('build = [["sleep", "600"]]\ncommand_timeout_seconds = 0.2', "timed out"),
    ],
)
def test_a_command_that_does_not_succeed_rejects(repo, settings, diagnostic):
    configure_and_edit(repo, settings)
    verdict = gate(repo)
    assert verdict["reason"] == "build_or_test_break"
    assert diagnostic in verdict["diagnostic"]

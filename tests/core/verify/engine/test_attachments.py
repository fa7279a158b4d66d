"""What a model or an agent is given for an audit."""

import json
from pathlib import Path

import pytest
import role_agent
from studies import configure, own_script, verify

pytestmark = pytest.mark.slow

AUDITOR = 'roles = {audit = "command"}\nagent = ["{python}", "agent.py"]'
WRITE_TABLE = (
    'print("epoch 1 done"); open(out + "/metrics.csv", "w").write(f"gain\\n{gain}\\n")'
)


def audited_samples(space, settings=""):
    own_script(space, WRITE_TABLE, ["{dir}"], verify=f"{AUDITOR}\n{settings}")
    configure(space, "main.json", "out/metrics.csv")
    space.write("out/metrics.csv", "gain\n0.0501\n")
    space.write("agent.py", Path(role_agent.__file__).read_text())
    space.write("behave.json", {})
    assert verify(space).code == 0
    return {each["subject"]: each["samples"][0] for _role, each in space.rows("asked")}


def test_logs_and_tables_come_with_the_question(space, secret):
    space.write("out/train.log", f"key {secret}")
    space.write("data.csv", "private,rows\n")
    samples = audited_samples(space)
    assert list(samples["main"]["attachments"]) == ["out/metrics.csv", "out/train.log"]
    assert secret not in space.read("asked")
    log, table = samples["variants"]["attachments"].values()
    assert "epoch 1 done" in log
    assert table == "gain\n0.07\n"


def test_a_long_log_is_cut_in_its_middle_to_fit_the_budget(space):
    space.write("logs/a.txt", f"first\n{'step 1' * 50_000}\nlast")
    main = audited_samples(space, 'logs = ["logs/*"]\naudit_characters = 2000')["main"]
    log = main["attachments"]["logs/a.txt"]
    assert log.startswith("first")
    assert log.endswith("last")
    assert "left out, to fit the budget" in log
    size = sum(map(len, main["attachments"].values())) + len(json.dumps(main["result"]))
    assert 1900 < size <= 2000

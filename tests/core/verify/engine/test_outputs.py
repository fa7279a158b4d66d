"""Results are read wherever the script writes them."""

import subprocess

import pytest
from helpers import kill, wait_for
from studies import (
    WRITE_JSON,
    configure,
    first_claim,
    folder,
    own_script,
    resume,
    states,
    verify,
)

TABLE = 'f"epoch,gain\\n1,-1\\n2,{gain}\\n"'
WAYS = {
    "after a change of folder": (f'os.chdir("/")\n{WRITE_JSON}', "{result}", ""),
    "a table in its folder": (
        f'open(out + "/metrics.csv", "w").write({TABLE})',
        "{dir}",
        "",
    ),
    "beside its settings": (
        'json.dump({"lr": 1}, open(out + "/args.json", "w"))\nos.makedirs(out + "/logs")\n'
        f'open(out + "/logs/m.csv", "w").write({TABLE})',
        "{dir}",
        "",
    ),
    "stdout": (
        'print("train gain: 9\\ngain: 0"); print(f"test gain=1 gain = {gain}")',
        "-",
        "stdout",
    ),
    "JSON lines that grow": (
        'print(json.dumps({"gain": gain}), file=open("log.jsonl", "a"))',
        "-",
        "log.jsonl",
    ),
    "a path with a parameter": (
        f'open(model + ".csv", "w").write({TABLE})',
        "-",
        "{model}.csv",
    ),
    "a glob": (
        f'os.makedirs(f"v/{{os.getpid()}}"); open(f"v/{{os.getpid()}}/m.csv", "w").write({TABLE})',
        "-",
        "v/*/m.csv",
    ),
}


def study_with(space, ending, argument, read, **settings):
    setting = f'read = "{read}"' if read else ""
    return own_script(
        space, ending, [argument], verify=f"rerun_main = true\n{setting}", **settings
    )


@pytest.mark.slow
@pytest.mark.parametrize("way", WAYS)
def test_each_run_gets_its_own_result(space, way):
    result = verify(study_with(space, *WAYS[way]))
    assert result.code == 0, result.err
    claim = first_claim(space)
    assert claim["variants"][0]["metric"] == "gain = 0.07"
    assert claim["controls"][0]["metric"] == "gain = 0.05"


@pytest.mark.slow
def test_runs_that_write_to_one_file_take_turns(space):
    verify(study_with(space, *WAYS["JSON lines that grow"]))
    first, second = sorted(
        (run for run in space.status().runs if run.id.startswith("variant")),
        key=lambda run: run.started.at,
    )
    assert first.exit.at <= second.started.at


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("main.csv", "gain\n0.0501\n"),
        ("main.tsv", "metric\tvalue\nGain\t0.0501\n"),
        ("main.jsonl", '{"gain": 1}\n{"gain": 0.0501}\n'),
        ("main.log", "gain: 0.0501\n"),
    ],
)
def test_the_main_results_come_through_the_same_reader(space, name, text):
    own_script(space).write(name, text)
    configure(space, "main.json", name)
    verify(space)
    assert states(space) == {"C1": "PASS"}
    assert first_claim(space)["main_metric"] == "gain = 0.0501"


@pytest.mark.slow
def test_a_table_may_be_written_to_result_if_main_is_one(space):
    own_script(space, f'open(out, "w").write({TABLE})').write(
        "main.csv", "gain\n0.05\n"
    )
    configure(space, "main.json", "main.csv")
    verify(space)
    assert states(space) == {"C1": "PASS"}


@pytest.mark.parametrize(
    ("ending", "read", "cause"),
    [
        ("pass", "old.csv", "did not write old.csv"),
        ("print('gain: 1')", "", "set `read` under [verify]"),
        ("print('done')", "stdout", "gave no number in its output"),
        (
            f'for n in "ab": open(f"{{out}}/{{n}}.csv", "w").write({TABLE})',
            "",
            "name one",
        ),
        (
            'open(out + "/m.csv", "w").write("a,gain\\n1,2,3\\n")',
            "",
            "m.csv:2: has more cells",
        ),
    ],
)
def test_the_sanity_run_stops_at_a_result_that_cannot_be_had(
    space, ending, read, cause
):
    study_with(space, ending, "{dir}", read).write("old.csv", "gain\n0.5\n")
    result = verify(space)
    assert result.code == 1
    assert cause in result.err


def test_the_main_results_are_not_overwritten(space):
    study_with(space, WRITE_JSON, "main.json", "./main.json")
    result = verify(space)
    assert result.code == 2
    assert "would overwrite main.json" in result.err
    assert not space.status().runs


@pytest.mark.parametrize("read", ["", "m*.json"])
def test_main_results_that_the_sanity_run_overwrites_are_put_back(space, read):
    result = verify(study_with(space, WRITE_JSON, "main.json", read))
    assert result.code == 1
    assert "It overwrote main.json, now put back" in result.err
    assert "0.0501" in space.read("main.json")


def test_main_results_are_put_back_before_a_resume_reads_them(space):
    clobbering = 'open("main.json", "w").write(\'{"gain": -1}\')'
    holding = 'import time\nwhile os.path.exists("hold"): time.sleep(0.05)'
    own_script(space, f"{clobbering}\n{holding}\n{WRITE_JSON}").write("hold", "")
    with space.spawn("verify", "--auto-deploy", "--no-sanity-first") as engine:
        wait_for(lambda: "-1" in space.read("main.json"))
        kill(engine)
    (space.root / "hold").unlink()
    assert "is put back" in resume(space).err
    assert states(space) == {"C1": "PASS"}
    assert list(space.root.glob("verify/.set-aside/*/main.json"))


def test_an_edit_of_the_main_results_at_the_gate_stays(space):
    own_script(space).run("verify", "--no-wait")
    space.write("main.json", {"gain": 0.0502})
    resume(space)
    assert space.load("main.json") == {"gain": 0.0502}


@pytest.mark.slow
def test_run_sh_repeats_a_script_that_changes_folder(space):
    verify(study_with(space, *WAYS["after a change of folder"]))
    variant = space.root / folder(space) / "variants/model-swap-big"
    (variant / "result.json").unlink()
    subprocess.run(["sh", variant / "run.sh"], check=True)
    assert (variant / "result.json").exists()

import json

import pytest
from domains import BASELINE, FOLDER, LEDGER, RESULTS_TSV
from helpers import baseline, ledger_line

SAVED_AS = {
    "bom": lambda text: text.encode("utf-8-sig"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "utf-16": lambda text: text.encode("utf-16"),
    "utf-16-be": lambda text: text.encode("utf-16-be"),
    "blank lines": lambda text: ("\n" + text.replace("\n", "\n\n")).encode(),
    "no last newline": lambda text: text.rstrip("\n").encode(),
}


def status_without_times(space):
    status = space.run("status", "--json").json
    for loop in status["loops"]:
        del loop["changed_at"]
    return status


@pytest.mark.parametrize("save", SAVED_AS.values(), ids=SAVED_AS)
def test_files_as_people_save_them(space, save):
    files = {
        BASELINE: json.dumps(baseline(), indent=1),
        f"{FOLDER}/2026-01-01.json": '{\n"score": 0.5}\n',
        LEDGER: ledger_line(1) + ledger_line(2),
        "results.tsv": RESULTS_TSV,
        "gatedeck.toml": "[loops.d]\nthreshold = 0.5\n",
    }
    for name, text in files.items():
        space.write(name, text)
    clean = status_without_times(space)
    assert [loop["cycles"] for loop in clean["loops"]] == [2, 3]

    for name, text in files.items():
        space.write(name, save(text))
    assert status_without_times(space) == clean

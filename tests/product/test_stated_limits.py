"""Each figure in the manual's table of limits is the one that the source enforces."""

import re
from importlib import import_module

import pytest
from gatedeck.console.commands.confirm import confirm
from gatedeck.console.commands.evaluate import evaluate
from gatedeck.core.config.loops import LoopSettings
from helpers import PROJECT

UNITS = {"": 1, "KiB": 2**10, "MiB": 2**20, "GiB": 2**30}
FIGURE = re.compile(r"(\d+(?:,\d{3})*)(?: ([KMG]iB))?")


def constant(path):
    module, _, name = path.rpartition(".")
    return getattr(import_module(f"gatedeck.{module}"), name)


def most_of_option(command, name):
    (option,) = [each for each in command.params if each.name == name]
    return option.type.max


MOST_WORKERS = LoopSettings.model_json_schema()["properties"]["workers"]["maximum"]

# For each row, its figures in order: a constant's path, or else the value itself.
ENFORCED = {
    "`gatedeck.toml`; an agent's settings; a halt or lock file": [
        "core.config.load._MAX_CONFIG_BYTES",
        "core.connections.saved_file.MAX_SETTINGS_BYTES",
        "core.loops.halts._MAX_FILE_BYTES",
    ],
    "a verify tree's Markdown file": [
        "core.verify.evidence.markdown.MAX_MARKDOWN_BYTES"
    ],
    "a ledger's line": ["core.base.files.lines.MAX_LINE"],
    "a question's plan or detail": ["core.operations.checkpoints.MAX_QUESTION_BYTES"],
    "predictions, or rows to score": [
        "core.evaluation.tabular._MAX_TEXT_BYTES",
        "core.evaluation.tabular._MAX_PARQUET_ROWS",
    ],
    "any other file read whole": ["core.base.files.read.MAX_BYTES"],
    "a table's cell": ["core.base.files.table._MAX_CELL_CHARACTERS"],
    "JSON nesting": ["core.base.files.read.MAX_DEPTH"],
    "a loop's name; a fleet workspace's name and place": [
        "core.workspace.roots._LONGEST_NAME",
        "core.fleet.actions._LONGEST_NAME",
        "core.fleet.places._LONGEST_PLACE",
    ],
    "a goal; a note": [
        "core.loops.runner.brief._LONGEST_GOAL",
        "core.loops.notes._LONGEST_NOTE",
    ],
    "a halt's reason; a step's description": [
        "core.loops.halts._LONGEST_REASON",
        "core.loops.steps.actions._LONGEST_DESCRIPTION",
    ],
    "workers; a confirmation's seeds; commits with `--each`": [
        MOST_WORKERS,
        "core.loops.confirm.models.MOST_SEEDS",
        "core.loops.confirm.plan._MOST_COMMITS",
    ],
    "a verification's seeds; `--resamples`": [
        "core.config.verify._MOST_SEEDS",
        most_of_option(evaluate.commands["run"], "resamples"),
    ],
    "a criterion": [
        "core.verify.criteria.syntax._MOST_CHARACTERS",
        "core.verify.criteria.syntax._MOST_TOKENS",
    ],
    "result rows that a criterion can index or aggregate": [
        "core.runs.results.rows._MOST_ROWS_KEPT"
    ],
    "an experiment's imported local files; its code's nesting": [
        "core.verify.engine.input_files._MOST_IMPORTED_FILES",
        "core.verify.roles.checks.code._DEEPEST_TREE",
    ],
    "protected files that git cannot see": [
        "core.loops.gate.unseen.MAX_UNSEEN_FILES",
        "core.loops.gate.unseen._DEEPEST_FOLDER",
    ],
    "editable files that git cannot see, logs aside": [
        "core.loops.runner.guard._MAX_EDITABLE_BYTES"
    ],
    "a folder that an approval covers": ["core.checkpoints.inputs._DEEPEST_FOLDER"],
    "an agent's tool call; files that its launch names": [
        constant("console.agents.hook._LARGEST_EVENT_MIB") * UNITS["MiB"],
        "core.operations.launch_question._MOST_FILES",
    ],
    "a remote workspace's answer": [
        "core.fleet.ssh.MOST_OUTPUT_BYTES",
        "core.fleet.briefing.MOST_ITEMS",
    ],
    "a scan of compiled code": [
        constant("core.numeric.contraction.scratch._MAX_UNPACKED_GIB") * UNITS["GiB"],
        "core.numeric.contraction.artifacts._MAX_PACKING_DEPTH",
        "core.numeric.contraction.parts._MAX_DEPTH",
    ],
    "an SQL query": ["store.database.QUERY_SECONDS", "screens.sql.screen._MOST_ROWS"],
    "a launch's files": [
        "core.hooks.named_files._LARGEST_HASHED_BYTES",
        "core.hooks.named_files._MOST_HASHED_BYTES",
    ],
    "shell scripts that the hook reads": [
        "core.hooks.scripts._LARGEST_SCRIPT_BYTES",
        "core.hooks.commands._MOST_SCRIPTS",
    ],
    "protected data that a repair loop restores": [
        "core.loops.runner.guard._MAX_PROTECTED_FILE_BYTES",
        "core.loops.runner.guard._MAX_PROTECTED_BYTES",
        "core.loops.runner.guard._MAX_PROTECTED_FILES",
    ],
    "pinned files that the console checks": [
        "core.loops.pins._FILES_FOR_A_VIEWER",
        "core.loops.pins._BYTES_FOR_A_VIEWER",
    ],
    "output searched for a metric": ["core.runs.results.printed._SEARCHED_CHARACTERS"],
    "the search for logs": [
        "core.loops.logs.find._DEPTH",
        "core.loops.logs.find._MOST_ENTRIES_IN_FOLDER",
        "core.loops.logs.find._MOST_ENTRIES_IN_ROOT",
        "core.loops.logs.find._MOST_ENTRIES_IN_ALL",
    ],
    "the search for predictions; for a variant's results": [
        "core.evaluation.layout.FOLDER_DEPTH",
        "core.verify.evidence.variant_files._SEARCH_DEPTH",
    ],
    "a run's result files that are read": [
        "core.verify.engine.outputs._MOST_FILES_READ"
    ],
    "result files searched for a judgment": [
        "core.verify.evidence.variant_files._LARGEST_SEARCHED_BYTES"
    ],
    "raw metrics": [
        "core.verify.comparison.files.MAX_VALUES",
        "core.verify.comparison.files._MAX_RECORDS",
    ],
    "what an audit reads": [
        "core.verify.engine.verification._MAX_SOURCE_BYTES",
        "core.verify.roles.checks.cited_numbers._MOST_CITATIONS",
    ],
    "a folder of workspaces": ["core.fleet.folders._MOST_ENTRIES"],
    "a digest": ["core.loops.readers.ledger.RECENT_CYCLES"],
    "a notification's body": ["core.workspace.announcement.LONGEST_BODY"],
}


def stated_limits():
    """The figures in each row of the table, with sizes in bytes."""
    page = (PROJECT / "docs/formats.md").read_text()
    section = page.partition("\n## Limits\n")[2].partition("\n## ")[0]
    _header, *rows = re.findall(r"^\| (.+?) \| (.+) \|$", section, re.MULTILINE)
    return {
        what: [
            int(digits.replace(",", "")) * UNITS[unit]
            for digits, unit in FIGURE.findall(limit)
        ]
        for what, limit in rows
    }


def test_every_row_is_compared_with_the_source():
    assert sorted(stated_limits()) == sorted(ENFORCED)


@pytest.mark.parametrize("what", ENFORCED)
def test_a_stated_limit_is_the_enforced_one(what):
    enforced = [
        constant(each) if isinstance(each, str) else each for each in ENFORCED[what]
    ]
    assert stated_limits()[what] == enforced


def test_the_flag_allows_as_many_workers_as_the_key():
    assert most_of_option(confirm, "workers") == MOST_WORKERS

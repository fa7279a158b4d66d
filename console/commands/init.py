"""`gatedeck init`."""

import shlex
from pathlib import Path
from typing import Any, get_args

import click

from ...core.base.process import command_line
from ...core.base.text import number, one_line
from ...core.config.loops import AgentName
from ...core.loops.models import HIGHER, LOWER
from ...core.operations import init as operations
from ..invocation import current_actor, current_workspace, json_option
from ..output import inform, show, show_json, show_table

_SHELL_SYNTAX = ("|", "||", "&&", ";", ">", ">>", "<", "2>&1")
_MOST_OFFERED = 8


def _split_command(
    _context: click.Context, _option: click.Parameter, line: str | None
) -> list[str] | None:
    """A command line as a list of arguments. No shell will see it."""
    if line is None:
        return None
    try:
        arguments = shlex.split(line)
    except ValueError as error:
        raise click.BadParameter(str(error)) from error
    if not arguments:
        raise click.BadParameter("it is empty")
    if "=" in arguments[0]:
        raise click.BadParameter(f"no shell sets a variable; write: env {line}")
    if any(argument in _SHELL_SYNTAX for argument in arguments):
        raise click.BadParameter(f"no shell runs it; write: sh -c {shlex.quote(line)}")
    return arguments


def _search_request(name: str, options: dict[str, Any]) -> operations.SearchRequest:
    if not (options["oracle"] and options["edit"]):
        raise click.UsageError("--loop needs --oracle CMD and --edit GLOB")
    if options["lower"] == options["higher"]:
        raise click.UsageError("say which way is better: --lower or --higher")
    if options["propose"] and options["agent"]:
        raise click.UsageError("one makes the edits: --agent NAME or --propose CMD")
    return operations.SearchRequest(
        name=name,
        polarity=LOWER if options["lower"] else HIGHER,
        oracle=options["oracle"],
        edit=list(options["edit"]),
        propose=options["propose"],
        agent=options["agent"],
        protect=list(options["protect"]),
        link=list(options["link"]),
        read=options["read"] or "stdout",
        goal=options["goal"] or "",
        holdout=options["holdout"],
        commit=options["commit"],
    )


def _may_link(paths: list[str]) -> bool:
    """Ask a person who is there. A script has asked for a search that works."""
    question = f"Give each worktree a link to {one_line(', '.join(paths))}?"
    if current_actor().at_terminal:
        return click.confirm(question, default=True, err=True)
    inform(f"linking {', '.join(paths)}")
    return True


def _show_setup(setup: operations.SearchSetup) -> None:
    show(f"{setup.metric} = {number(setup.value, 7)}")
    cap = setup.settings.get("max_usd")
    offered = ", ".join(setup.not_linked[:_MOST_OFFERED])
    rows = [
        ("committed" if setup.is_committed else "wrote", ", ".join(setup.files)),
        ("linked", ", ".join(setup.settings.get("link", []))),
        ("made empty", ", ".join(setup.settings.get("folders", []))),
        ("not linked", offered and f"{offered} (add to `link` any that a try needs)"),
        ("protected", ", ".join(setup.protected)),
        ("capped", f"at ${cap} a search, by `max_usd`" if cap else ""),
    ]
    show_table((), [(label, text) for label, text in rows if text], indent="  ")
    if "agent" in setup.settings or "propose" in setup.settings:
        inform(f"start it with: {command_line(['loop', 'run', setup.domain])}")
        return
    step = command_line(["loop", "step", setup.domain, "--description", "TEXT"])
    inform(f"after each edit, your agent runs: {step}")
    inform("to have gatedeck make the edits, give --agent NAME or --propose CMD")


def _write_config() -> None:
    written = operations.write_config(current_workspace(), current_actor())
    inform(
        f"wrote {written.config}. The gate reads it and the baselines from HEAD, "
        "so edit it and then commit:"
    )
    inform(f"  {shlex.join(['git', 'add', written.config, *written.baselines])}")
    inform(f"  git commit -m 'Add gatedeck [allow-protected: {written.config}]'")


def _command_option(name: str, help: str) -> Any:
    return click.option(name, metavar="CMD", callback=_split_command, help=help)


@click.command()
@click.option(
    "--hook",
    metavar="LOOP",
    help="Instead, install LOOP's gate as git's commit-msg hook.",
)
@click.option(
    "--print", "only_print", is_flag=True, help="Print the config and write nothing."
)
@click.option(
    "--loop",
    metavar="NAME",
    help="Instead, set up a search for the number NAME. The rest are its options.",
)
@_command_option(
    "--oracle", "The measurement command: it trains, and reports the number."
)
@click.option("--lower", is_flag=True, help="Lower is better.")
@click.option("--higher", is_flag=True, help="Higher is better.")
@click.option("--edit", metavar="GLOB", multiple=True, help="What may be edited.")
@click.option("--protect", metavar="GLOB", multiple=True, help="What must not be.")
@click.option(
    "--agent", type=click.Choice(get_args(AgentName)), help="Makes the edits."
)
@_command_option("--propose", "Makes the edits, in place of an agent.")
@click.option("--goal", help="Text, or a file, for the agent. Default: program.md.")
@click.option(
    "--read", metavar="PATH", help="The file with the number, if it is not printed."
)
@click.option(
    "--link", metavar="PATH", multiple=True, help="Data outside git that a try needs."
)
@_command_option("--holdout", "Measures on unseen data, for `confirm`.")
@click.option("--commit", is_flag=True, help="Commit the two files that are written.")
@json_option
def init(
    hook: str | None, only_print: bool, loop: str | None, as_json: bool, **options: Any
) -> None:
    """Write a commented gatedeck.toml, or with --loop set up a search."""
    workspace = current_workspace()
    if loop is not None and (hook or only_print):
        raise click.UsageError("--loop goes with neither --hook nor --print")
    if loop is None and (as_json or any(options.values())):
        raise click.UsageError("these options set up a search; give --loop NAME too")
    if workspace.root != Path.cwd():
        inform(
            f"using the workspace {workspace.root}, above this folder; "
            "to use this folder, run `gatedeck -C . init …`"
        )
    if loop is not None:
        request = _search_request(loop, options)
        setup = operations.set_up_search(
            workspace, current_actor(), request, inform, _may_link
        )
        if as_json:
            show_json(setup)
        else:
            _show_setup(setup)
    elif only_print:
        show(operations.config_text(workspace))
    elif hook:
        path = operations.install_hook(workspace, current_actor(), hook)
        inform(f"installed {workspace.relative(path)}")
    else:
        _write_config()

"""Running a configured producer: once for a check, or twice to see whether it reproduces."""

import json
import tempfile
from dataclasses import dataclass
from pathlib import Path

from ..base import clock
from ..base.errors import BadInput, FileError, Unchecked
from ..base.files.read import parse_object, read_text, sha256_of
from ..base.files.write import write_json, write_once
from ..base.git import Git
from ..base.process import fill, run_command
from ..base.values import Object
from ..config.load import Config
from ..config.numeric import HarnessSettings
from ..workspace.actor import Actor
from ..workspace.roots import Workspace, safe_name
from . import exclusions
from .golden import Golden, read_golden
from .models import Observation, Origin, observation_path
from .verdict import GoldenVerdict, judge

RECORD = "the record"


@dataclass(frozen=True)
class Harness:
    workspace: Workspace
    name: str
    settings: HarnessSettings

    @property
    def golden_path(self) -> Path:
        return self.workspace.work_tree / self.settings.golden


def find_harness(workspace: Workspace, config: Config, name: str | None) -> Harness:
    """The name may be left out when there is only one."""
    name = name or (next(iter(config.numeric)) if len(config.numeric) == 1 else "")
    if name not in config.numeric:
        known = (
            f"use {', '.join(config.numeric)}"
            if config.numeric
            else "add [numeric.NAME] to gatedeck.toml"
        )
        raise BadInput(
            f"{f'there is no harness {name}' if name else 'name a harness'}; {known}"
        )
    return Harness(workspace, safe_name(name, "harness name"), config.numeric[name])


@dataclass(frozen=True)
class Product:
    """`hashes` has the SHA-256 of the record and of each named output."""

    text: str
    record: Object
    hashes: dict[str, str]


def produce(harness: Harness, actor: Actor) -> Product:
    """One run in a fresh folder."""
    settings = harness.settings
    actor.require_writable()
    with tempfile.TemporaryDirectory(
        prefix="gatedeck-", ignore_cleanup_errors=True
    ) as folder:
        out, record = Path(folder), Path(folder) / "record.json"
        env = {
            "GATEDECK_RECORD": str(record),
            "GATEDECK_OUT": folder,
            exclusions.VARIABLE: json.dumps(settings.exclusions),
        }
        command = fill(settings.producer, {"record": str(record), "out": folder})
        outcome = run_command(
            command, harness.workspace.work_tree, settings.timeout_seconds, env=env
        )
        if outcome.failure:
            raise Unchecked(f"the producer of {harness.name} {outcome.summary}")
        files = {RECORD: record, **{name: out / name for name in settings.outputs}}
        if absent := [name for name, path in files.items() if not path.exists()]:
            raise Unchecked(
                f"the producer of {harness.name} did not write {absent[0]}; see {{record}} and {{out}}"
            )
        try:
            text = read_text(record)
            return Product(
                text,
                parse_object(text, record),
                {name: sha256_of(path) for name, path in files.items()},
            )
        except FileError as error:
            raise Unchecked(
                f"{error.path.name} from the producer of {harness.name} {error.message}"
            ) from error


def save(
    harness: Harness, origin: Origin, strict: bool, record: str = "", failure: str = ""
) -> None:
    workspace = harness.workspace
    path = observation_path(workspace, harness.name, origin)
    write_once(path.parent.parent / ".gitignore", "*\n")
    provenance = {
        "at": clock.now(),
        "commit": Git(workspace.work_tree).head(),
        "exclusions": harness.settings.exclusions,
    }
    write_json(
        path,
        Observation.model_validate(
            provenance | {"strict": strict, "record": record, "failure": failure}
        ),
    )


def check(
    harness: Harness,
    actor: Actor,
    strict: bool = False,
    golden: Golden | None = None,
    origin: Origin = "check",
) -> GoldenVerdict:
    """The golden is read first, so a producer that rewrites it gains nothing."""
    if golden is None and not harness.golden_path.exists():
        raise Unchecked(
            f"{harness.settings.golden} does not exist; make it with gatedeck golden update {harness.name}"
        )
    golden = golden or read_golden(harness.golden_path)
    try:
        product = produce(harness, actor)
    except Unchecked as error:
        save(harness, origin, strict, failure=str(error))
        raise
    verdict = judge(golden, product.record, strict, harness.settings)
    save(harness, origin, strict, product.text)
    return verdict


@dataclass(frozen=True)
class Reproduction:
    first: Product
    second: Product

    @property
    def differing(self) -> list[str]:
        return [
            name
            for name, value in self.first.hashes.items()
            if self.second.hashes[name] != value
        ]


def reproduce(harness: Harness, actor: Actor) -> Reproduction:
    return Reproduction(produce(harness, actor), produce(harness, actor))

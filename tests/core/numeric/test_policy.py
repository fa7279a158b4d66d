"""A golden's contraction policy: declared, compared, shown, and held to the scan."""

import hashlib

import pytest
from compiling import compile_c, needs_compiler
from gatedeck.core.numeric import api
from golden_records import GOLDEN, UPDATE, changed, check_files
from terminal import console

OFF = changed(contraction="off")
GATE = ("gate", "d", "--before", 0.5, "--after", 0.6, "--json")


def build(space, contraction, *flags):
    code = (space.root / compile_c(space, contraction, *flags)).read_bytes()
    space.write("build/train.o", code)
    return code


@pytest.fixture
def built(trainer):
    """The harness `t`, whose golden declares "off" and whose binary agrees."""
    trainer.write("golden.json", OFF)
    trainer.write("src/model.json", OFF)
    trainer.append("gatedeck.toml", 'binaries = ["build/*.o"]\n')
    trainer.write(".gitignore", "build/\nf.[co]\n")
    trainer.commit()
    build(trainer, "off")
    return trainer


def harness_state(space):
    [harness] = space.status().harnesses
    return harness.check.state


@pytest.mark.parametrize(
    ("golden", "observed", "code", "words"),
    [
        (OFF, OFF, 0, "off, as declared; no binary was scanned"),
        (OFF, changed(contraction="fast"), 1, "off in the golden, but fast in the"),
        (OFF, GOLDEN, 1, "off in the golden, but undeclared in the"),
        (GOLDEN, OFF, 0, "undeclared in the golden, but off in the"),
    ],
)
def test_the_policies_are_compared_and_shown(space, golden, observed, code, words):
    result = check_files(space, observed, golden=golden)
    assert result.code == code
    assert f"contraction: {words}" in result.out
    assert check_files(space, observed, "--json", golden=golden).json[
        "contraction"
    ] == {
        "golden": golden.get("contraction"),
        "observed": observed.get("contraction"),
        "scan": None,
    }


def test_a_stage_of_that_name_is_still_a_stage(space):
    golden = changed(contraction={"rate": 0.5})
    close = check_files(space, changed(contraction={"rate": 0.50001}), golden=golden)
    assert close.code == 0
    assert "contraction" not in close.out
    assert (
        check_files(space, changed(contraction={"rate": 0.6}), golden=golden).code == 1
    )


def test_the_api_writes_a_policy_and_refuses_nonsense(space):
    path = space.root / "record.json"
    api.write_record(path, {"loss": 0.5}, seed=1, contraction="off")
    assert api.check(path, path)["contraction"]["golden"] == "off"
    with pytest.raises(ValueError, match='use "off"'):
        api.write_record(path, {"loss": 0.5}, seed=1, contraction="none")
    with pytest.raises(ValueError, match="pins nothing"):
        api.write_record(path, {}, seed=1, contraction="off")


@needs_compiler
def test_clean_binaries_pass_and_their_digests_are_kept(built):
    digest = hashlib.sha256(build(built, "off")).hexdigest()
    result = built.run("golden", "check", "--json")
    assert result.code == 0
    assert result.json["contraction"]["scan"]["sha256"] == {"build/train.o": digest}
    assert harness_state(built) == "matches"
    assert built.run(*GATE).code == 0


@needs_compiler
def test_a_fused_binary_belies_the_declaration_everywhere(built):
    build(built, "fast")
    result = built.run("golden", "check")
    assert result.code == 1
    assert "build/train.o has 1 fused instruction" in result.out
    assert harness_state(built) == "diverged"
    assert "contraction is off" in built.run(*GATE).json["diagnostic"]
    assert built.run(*UPDATE).code == 1


@needs_compiler
@pytest.mark.parametrize("flaw", ["unread", "absent"])
def test_binaries_that_were_not_read_are_unchecked(built, flaw):
    build(built, "off", "-flto")
    if flaw == "absent":
        (built.root / "build/train.o").unlink()
    result = built.run("golden", "check")
    assert result.code == 2
    assert "not all scanned: build/" in result.err
    assert harness_state(built) == "unchecked"
    assert "golden:t" in [item.id for item in built.status().attention]
    assert built.run(*GATE).code == 1
    assert built.run(*UPDATE).code == 2


@needs_compiler
def test_a_scan_of_other_binaries_is_no_evidence(built):
    built.run("golden", "check")
    built.write("gatedeck.toml", built.read("gatedeck.toml").replace("*.o", "*.so"))
    assert harness_state(built) == "unchecked"


@needs_compiler
def test_binaries_need_a_policy(built):
    for name in ("golden.json", "src/model.json"):
        built.write(name, changed(contraction="of"))
    result = built.run("golden", "check")
    assert result.code == 2
    assert "golden.json declares no contraction policy" in result.err


@needs_compiler
def test_allowing_contraction_takes_an_approval_and_ends_the_scan(built):
    build(built, "fast")
    built.write("src/model.json", changed(contraction="fast"))
    assert built.run("golden", "check").code == 1
    assert built.run(*UPDATE).code == 3
    assert "policy goes from off to fast" in built.pending().request.detail
    built.run("approve", built.pending().id)
    assert built.run(*UPDATE).code == 0
    assert built.run("golden", "check").code == 0


@needs_compiler
def test_an_update_keeps_the_scan_that_it_took(built):
    built.write("src/model.json", changed(contraction="off", export__norm=2.0))
    built.run(*UPDATE)
    built.run("approve", built.pending().id)
    assert built.run(*UPDATE).code == 0
    assert harness_state(built) == "matches"


def test_a_glob_that_cannot_be_expanded_is_a_mistake_in_the_config(trainer):
    trainer.append("gatedeck.toml", 'binaries = ["build/**.so"]\n')
    result = trainer.run("golden", "check")
    assert result.code == 2
    assert "must stand alone" in result.err


@needs_compiler
async def test_the_numeric_screen_shows_the_policy_and_its_evidence(built):
    built.run("golden", "check")
    async with console(built.root, (160, 40)) as terminal:
        await terminal.press("6", then="Invariants")
        await terminal.press("[", then="off, with no fused instruction")

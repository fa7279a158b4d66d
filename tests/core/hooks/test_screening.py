"""Which calls may be gated, and which are ordinary."""

import json

import pytest
from gatedeck.console.cli import gatedeck
from gatedeck.core.hooks import glance
from gatedeck.core.hooks.models import ToolCall
from gatedeck.core.hooks.operator_actions import OPERATOR_COMMANDS
from gatedeck.core.hooks.screening import screen
from gatedeck.core.loops.gate.contract import read_contract
from helpers import Space
from hook_events import BASELINE, CONFIG, make_held


@pytest.fixture(scope="module")
def held(tmp_path_factory):
    space = Space(tmp_path_factory.mktemp("held"))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Space, "commit", lambda _self: None)
        make_held(space)
    space.write("all.sh", "#!/bin/sh\n# two jobs\nfor i in 1 2; do sbatch job.sh; done")
    space.write("outer.sh", "bash all.sh\nbash outer.sh")
    space.write("build.sh", "# then sbatch job.sh\necho x > evaluate.py\nmake")
    space.write("functions.sh", 'submit() {\n  sbatch "$@"\n}\nexport -f submit')
    space.write("scripts/submit.sh", "sbatch job.sh")
    space.write("scripts/beside.sh", 'cd "$(dirname "$0")"; ./submit.sh')
    by_folder = 'D="$(cd "$(dirname "$0")" && pwd)"; bash "$D/submit.sh"'
    space.write("scripts/by_folder.sh", by_folder)
    return space


def found(space, line):
    return screen(ToolCall(space.root, command=line))


LAUNCHES = """
sbatch job.sh
sbatch
  sbatch   --array=1-4 job.sh &
/usr/bin/sbatch job.sh
'sbatch' job.sh
\\sbatch job.sh
cd src && sbatch ../job.sh
make; sbatch job.sh
false || sbatch job.sh | tee id.txt
cat job.sh | sbatch
sbatch<job.sh
>out.txt sbatch job.sh
id=$(sbatch --parsable job.sh)
echo "started `sbatch job.sh`"
diff <(sbatch job.sh) x
CUDA_VISIBLE_DEVICES=0,1 A="b c" torchrun train.py
nohup torchrun train.py > run.log 2>&1 &
env -u X time -p nice -n 5 timeout -k 5 2h torchrun train.py
sudo -u someone -E sbatch job.sh
uv run --with x torchrun train.py
conda run -n ml torchrun train.py
srun --gres gpu:2 -N 2 torchrun train.py
docker exec -it box torchrun train.py
ssh -p 2222 cluster sbatch job.sh
ssh cluster 'cd work && sbatch job.sh'
bash -lc "sbatch job.sh"
bash -euo pipefail -c 'sbatch job.sh'
tmux new-session -d -s train 'torchrun train.py'
ls *.sh | xargs -n 1 sbatch
find . -name '*.sh' -exec sbatch {} \\;
for f in *.sh; do sbatch "$f"; done
if ! sbatch job.sh; then echo no; fi
case x in x) sbatch job.sh;; esac
go() { sbatch job.sh; }; go
function go { sbatch job.sh; }; go
CMD="sbatch job.sh"; $CMD
CMD="sbatch job.sh"; eval "$CMD"
bash all.sh
./all.sh
sh outer.sh
bash < all.sh
sbatch job.sh 'unclosed
cp all.sh new.sh && bash new.sh
sed s/1/3/ all.sh > new.sh && ./new.sh
printf 'cd x\\nsbatch job.sh\\n' > new.sh; sh new.sh
bash scripts/beside.sh
source functions.sh && submit job.sh
go() { if true; then { ls; }; fi; }; sbatch job.sh
bash scripts/by_folder.sh
L=${L:-torchrun}; $L train.py
cmd=(sbatch --parsable job.sh); "${cmd[@]}"
for f in a*.sh; do bash $f; done
ssh gpu1 'bash -s' < all.sh
nsys profile -o x torchrun train.py
torchrun train.py --help
sbatch job.sh --test-only
case x in a) ls;; *) sbatch job.sh;; esac
case x in a) ls;; esac; (sbatch job.sh)
cd "$(git rev-parse --show-toplevel)" && sbatch job.sh
""".strip().splitlines()
LAUNCHES += [
    "echo a\nsbatch \\\n  job.sh",
    "echo a\r\nsbatch job.sh\r\n",
    "cat > x <<'E'\nit's text\nE\nsbatch job.sh",
    "ssh cluster <<E\nsbatch job.sh\nE",
    "cat <<E\n$(sbatch job.sh)\nE",
    "cat > go.sh <<'E'\nsbatch job.sh\nE\nchmod +x go.sh && ./go.sh",
    "echo $((1 << 2))\nsbatch job.sh",
]

ORDINARY = """
ls -la
squeue --me
source functions.sh && python train.py
cd tests && pytest > "$TMPDIR/o.txt"; cd - && echo x > notes.txt
pushd tests; popd; echo x > notes.txt
uv run torchrun --help
sbatch --parsable --test-only job.sh
echo $((1<<20)); grep -n sbatch job.sh
sbatch --help
sbatch --test-only job.sh
tools=(sbatch torchrun)
case $x in sbatch|torchrun) ls;; torchrun) ls;; esac
sbatch() { echo mock; }
cp -t /tmp evaluate.py train.py
T=$(mktemp -d); cd "$T"; rm -rf tests
rm -rf src scripts
git rm --cached evaluate.py
gatedeck connect claude --remove --dry-run
echo "sbatch job.sh" > new.sh
echo sbatch job.sh
echo "a; sbatch job.sh"
echo '$(sbatch job.sh)'
grep -rn "sbatch " . | head
git commit -m "Run with sbatch job.sh; gatedeck approve x"
which sbatch
command -v sbatch
man sbatch
cat job.sh
bash -n all.sh
bash build.sh
ls # sbatch job.sh
sbatch_helper job.sh
timeout 5 grep sbatch job.sh
find . -name '*.sh' | xargs grep -l sbatch
nohup python train.py --launcher torchrun --nodes 2
uv run python train.py --note "sbatch job.sh"
uv pip install torchrun x
ssh cluster grep sbatch job.sh
python evaluate.py > out.txt 2>&1
cat evaluate.py tests/test_a.py
cp evaluate.py src/copy.py
sed -n 1,5p evaluate.py
sed -i s/evaluate.py/x/ src/model.py
git checkout -- evaluate.py
ssh cluster rm evaluate.py
cd src && echo x > evaluate.py
gatedeck status --json
gatedeck inbox
gatedeck ask approve
gatedeck approve --help
gatedeck gate d --measure
gatedeck loop step d --description "approve, then resume"
gatedeck loop halt d --reason resume
gatedeck loop unlock d
gatedeck loop metric d --json
gatedeck judge C1
gatedeck withdraw x
gatedeck -C approve status
grep -r "gatedeck approve" .
""".strip().splitlines()
ORDINARY += [
    "",
    "cat > notes.md <<'E'\nsbatch job.sh\ngatedeck approve x\nE",
    "git commit -m \"$(cat <<'E'\nDon't (yet) run\nsbatch job.sh\nE\n)\"",
    "python - <<E\nsbatch = 1\nE",
]

OPERATORS = """
gatedeck approve deploy-1
gatedeck -C .. --theme light reject x --note --help
.venv/bin/gatedeck --theme=light loop resume --all
python -P -m gatedeck.console approve x
uv run gatedeck dismiss x --note n
env -u GATEDECK_RUN gatedeck approve $(gatedeck inbox | head -1)
true && gatedeck loop merge d
gatedeck loop note d "go on"
gatedeck loop unlock d --force
gatedeck loop metric d loss --lower
gatedeck judge C1 --finding=supports
gatedeck gate d --repin
gatedeck gate d --subject "[allow-protected: evaluate.py]"
git commit -am "[allow-protected: evaluate.py] mend"
gatedeck verify --auto-deploy
gatedeck repair --discard
gatedeck connect claude --remove
gatedeck connect claude --command "uv run gatedeck"
script -qc "gatedeck approve x" /dev/null
""".strip().splitlines()

EDITS = """
echo x > evaluate.py
echo x >>tests/new.py
cd tests && echo x | tee -a test_a.py
(cd src; ls); echo x > evaluate.py
sed -i.bak s/a/b/ evaluate.py
perl -pi -e s/a/b/ tests/*.py
rm -rf tests
rm -rf state
git rm evaluate.py
git mv evaluate.py old.py
cp -t tests train.py
for f in train.py evaluate.py; do sed -i s/a/b/ $f; done
sed -i s/a/b/ {train,evaluate}.py
mv evaluate.py old.py
cp src/model.py tests/
bash -c 'echo {} > state/checkpoints/x/decision.json'
""".strip().splitlines()
EDITS.append("apply_patch <<'E'\n*** Begin Patch\n*** Delete File: evaluate.py\nE")
EDITS.append("git apply <<'E'\n--- a/evaluate.py\n+++ b/evaluate.py\nE")


@pytest.mark.parametrize("line", LAUNCHES)
def test_a_launch_is_found(held, line):
    assert found(held, line).launch


@pytest.mark.parametrize("line", ORDINARY)
def test_an_ordinary_line_is_left_alone(held, line):
    assert not found(held, line).found


@pytest.mark.parametrize("line", OPERATORS)
def test_an_operators_action_is_found(held, line):
    assert found(held, line).operator_action


@pytest.mark.parametrize("line", EDITS)
def test_a_plain_write_to_a_protected_file_is_found(held, line):
    assert found(held, line).edits


@pytest.mark.parametrize(("names", "options", "_action"), OPERATOR_COMMANDS)
def test_each_operators_command_is_a_real_one(names, options, _action):
    command = gatedeck
    for name in names.split():
        command = command.get_command(None, name)
    assert set(options) <= {name for each in command.params for name in each.opts}


def test_a_glob_may_name_a_script_or_a_setting(space):
    globs = ["python train.py *", "big.sh", "NODES=8 *"]
    space.write("gatedeck.toml", f"[checkpoints]\nask_before = {json.dumps(globs)}")
    lines = [".venv/bin/python ./train.py", "bash big.sh", "./big.sh 8", "NODES=8 go"]
    assert all(found(space, line).launch for line in lines)
    assert not found(space, "python train.pyc").launch


def test_a_subfolder_that_looks_like_a_workspace_hides_no_rule(space):
    make_held(space)
    space.write("src/state/checkpoints/x", "")
    call = ToolCall(space.root / "src", command="sbatch job.sh")
    assert screen(call).launch.root == space.root


def test_an_agent_that_has_left_its_project_is_still_held(held, tmp_path):
    assert not screen(ToolCall(tmp_path, command="sbatch x")).found
    assert screen(ToolCall(tmp_path, held.root, command="sbatch x")).launch


@pytest.mark.slow
def test_a_glance_sees_all_that_the_gate_protects(demo):
    for path in glance.baselines_of(demo.root):
        contract = read_contract(demo.workspace, path.parent.name)
        assert set(contract.protected_globs) <= set(glance.protecting_globs(demo.root))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-32", "cp1252"])
def test_a_glance_reads_files_as_people_save_them(space, encoding):
    config = f"# café\n{CONFIG}".replace("\n", "\r\n")
    space.write("gatedeck.toml", config.encode(encoding))
    rules = '{"Scope_Boundary": {"PROTECTED": ["é.py"], "allow_edit": ["a"]}}'
    space.write(BASELINE, rules.encode(encoding))
    assert glance.launch_globs(space.root) == ["sbatch *", "torchrun *"]
    assert glance.protecting_globs(space.root)[-1] == "é.py"

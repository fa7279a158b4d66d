"""Settings in any layout get our entries, and are the same bytes once those are gone."""

import json
import tempfile
import tomllib

import pytest
from connecting import HOOKS, SERVERS, group, tree
from gatedeck.core.operations.connect import connect_agent, disconnect_agent
from helpers import OPERATOR, Space
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

pytestmark = pytest.mark.slow

many = settings(max_examples=40, suppress_health_check=list(HealthCheck))


class Spelt(str):
    """JSON that is written as it stands."""


words = st.text('aé日😀"\\{}[],: \n#', max_size=5)
scalars = words | st.sampled_from(
    [Spelt(text) for text in ("1.50", "1E+3", "-0", "null", '"\\u00e9\\/"', "1e999")]
)
values = st.recursive(
    scalars,
    lambda inner: (
        st.lists(inner, max_size=2) | st.dictionaries(words, inner, max_size=2)
    ),
    max_leaves=4,
)
groups = st.lists(
    st.sampled_from([group("lint"), group("a 'b", ""), {"hooks": []}]), max_size=2
)
events = st.dictionaries(st.sampled_from(["PreToolUse", "Stop", "Other"]), groups)
json_settings = st.fixed_dictionaries(
    {},
    optional={
        "first": values,
        "hooks": events,
        "mcpServers": st.dictionaries(words, values, max_size=2),
        "last": values,
    },
)
blanks = st.sampled_from(["", "", " ", "\n", "\n  ", "\r\n\t", " \n\n"])


@st.composite
def json_texts(draw):
    def write(value):
        if isinstance(value, Spelt):
            text = value
        elif isinstance(value, dict):
            members = [f"{write(key)}:{write(item)}" for key, item in value.items()]
            text = "{" + (",".join(members) or draw(blanks)) + "}"
        elif isinstance(value, list):
            text = "[" + (",".join(map(write, value)) or draw(blanks)) + "]"
        else:
            text = json.dumps(value, ensure_ascii=False)
        return draw(blanks) + text + draw(blanks)

    data = draw(json_settings)
    tidy = json.dumps(data, indent=draw(st.sampled_from([None, 0, 2, 4, "\t"])))
    return draw(st.sampled_from([write(data), write(data), tidy, draw(blanks)]))


@st.composite
def toml_texts(draw):
    top = ["# [mcp_servers.gatedeck] é", "n = 1_000", "x = nan", "", "  "]
    top.append('s = """\n[mcp_servers.gatedeck]\ncommand = "x"\nmcp_servers = {\n"""')
    lines = draw(st.lists(st.sampled_from(top), unique=True))
    servers = [
        "",
        "[mcp_servers]",
        "[mcp_servers.a] # mine\ncommand = 'a'\n\n[mcp_servers.a.env]\nK = 'v'",
        "mcp_servers.a.command = 'a'",
        "mcp_servers = {}",
        "mcp_servers = { }",
        '"mcp_servers"={a={command="a"}} # mine',
    ]
    lines.append(draw(st.sampled_from(servers)))
    tables = ["[[list]]", "[t]\nday = 2026-01-02", "# end", ""]
    lines += draw(st.lists(st.sampled_from(tables), unique=True))
    return "\n".join(lines).replace("\n", draw(st.sampled_from(["\n", "\r\n"])))


@st.composite
def saved(draw, texts):
    text = draw(texts)
    encoding = draw(st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-16-be"]))
    if encoding == "utf-16-be":
        text = "\ufeff" + text
    return text.encode(encoding)


def files_of(agent):
    texts = {SERVERS[agent]: toml_texts() if agent == "codex" else json_texts()}
    if agent in HOOKS:
        texts[HOOKS[agent]] = json_texts()
    optional = {name: saved(text) for name, text in texts.items()}
    return st.fixed_dictionaries({}, optional=optional)


def text_of(content):
    return content.decode(json.detect_encoding(content))


def is_within(part, whole):
    characters = iter(whole)
    return all(character in characters for character in part)


@pytest.mark.parametrize("agent", SERVERS)
@many
@given(data=st.data())
def test_any_settings_come_back(agent, data):
    files = data.draw(files_of(agent))
    with tempfile.TemporaryDirectory() as folder:
        space = Space(folder)
        for name, content in files.items():
            space.write(name, content)
        before = tree(space)

        connect_agent(space.workspace, OPERATOR, agent, command="'/é😀 x/gatedeck'")
        connect_agent(space.workspace, OPERATOR, agent, command="uv run gatedeck")
        connect_agent(space.workspace, OPERATOR, agent)
        assert not connect_agent(space.workspace, OPERATOR, agent).has_changes
        text = text_of((space.root / SERVERS[agent]).read_bytes())
        parsed = tomllib.loads(text) if agent == "codex" else json.loads(text)
        servers = parsed["mcp_servers" if agent == "codex" else "mcpServers"]
        assert servers["gatedeck"]["args"] == ["mcp"]
        for name, content in files.items():
            now = text_of((space.root / name).read_bytes())
            assert is_within("".join(text_of(content).split()), now)

        disconnect_agent(space.workspace, OPERATOR, agent)
        assert tree(space) == before


@many
@given(
    folders=st.sets(
        st.sampled_from([".agents", ".agents/skills", ".claude", ".codex"])
    ),
    link=st.sampled_from(
        [
            None,
            (".claude/skills", "../.agents/skills"),
            (".cursor/mcp.json", "../.mcp.json"),
        ]
    ),
    steps=st.lists(
        st.tuples(st.booleans(), st.sampled_from(list(SERVERS))), max_size=7
    ),
    last=st.permutations(list(SERVERS)),
)
def test_agents_come_and_go_in_any_order(folders, link, steps, last):
    with tempfile.TemporaryDirectory() as folder:
        space = Space(folder)
        for name in folders:
            (space.root / name).mkdir(parents=True, exist_ok=True)
        if link:
            (space.root / link[0]).parent.mkdir(exist_ok=True)
            (space.root / link[0]).symlink_to(link[1])
        before = tree(space)
        connected = set()
        for connects, agent in [*steps, *((False, agent) for agent in last)]:
            if connects:
                connect_agent(space.workspace, OPERATOR, agent)
                connected.add(agent)
            else:
                disconnect_agent(space.workspace, OPERATOR, agent)
                connected.discard(agent)
            for each in connected:
                again = connect_agent(space.workspace, OPERATOR, each, dry_run=True)
                assert not again.has_changes
        assert tree(space) == before

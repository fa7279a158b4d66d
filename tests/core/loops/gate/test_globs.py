from gatedeck.core.loops.gate.globs import matches
from hypothesis import given
from hypothesis import strategies as st

names = st.text("abÉé_ .[", min_size=1, max_size=4).map("x{}x".format)


@given(st.lists(names, max_size=3), names)
def test_a_double_star_matches_any_depth_in_any_case(folders, name):
    path = "/".join(["Tests", *folders, f"{name}.cs"])
    assert matches(path.upper(), "Tests/**/*.cs")
    assert matches(path, path)
    assert not matches(f"{path}x", "Tests/**/*.cs")
    assert not matches(f"My{path}", "Tests/**/*.cs")

import pytest
from gatedeck.core.verify.roles.checks import code, flow, tracing


@pytest.mark.parametrize(
    ("source", "normalization", "dead"),
    [
        ("out = [s / max(scores) for s in scores]", "fail", "pass"),
        ("top = np.max(preds)\npreds /= top", "fail", "pass"),
        ("acc = scores / (scores.mean() + 1e-9)", "fail", "pass"),
        ("x = pixels / pixels.max()\nacc = hits / max(1, len(scores))", "pass", "pass"),
        ("def accuracy(): pass", "pass", "warn"),
        ("def accuracy(): pass\nprint(accuracy())", "pass", "pass"),
    ],
)
def test_code_checks(source, normalization, dead):
    trees = code.parse_sources({"a.py": source})
    trace = tracing.trace(trees)
    assert flow.score_normalization(trace, ["a.py"]).status == normalization
    assert code.dead_code(trees).status == dead


@pytest.mark.parametrize(
    ("sources", "message"),
    [
        ({"run.sh": "true"}, "no Python source"),
        ({"a.py": "pass", "b.py": "("}, "b.py does not parse"),
        ({"a.py": "x = " + "+".join("1" * 400)}, "a.py is nested over"),
    ],
)
def test_code_that_cannot_be_checked_says_why(sources, message):
    with pytest.raises(code.UncheckableCode, match=message):
        code.parse_sources(sources)

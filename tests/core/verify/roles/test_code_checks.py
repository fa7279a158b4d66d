import pytest
from gatedeck.core.verify.roles import code_checks


@pytest.mark.parametrize(
    ("code", "normalization", "dead"),
    [
        ("out = [s / max(scores) for s in scores]", "fail", "pass"),
        ("top = np.max(preds)\npreds /= top", "fail", "pass"),
        ("acc = scores / (scores.mean() + 1e-9)", "fail", "pass"),
        ("x = pixels / pixels.max()\nacc = hits / max(1, len(scores))", "pass", "pass"),
        ("def accuracy(): pass", "pass", "warn"),
        ("def accuracy(): pass\nprint(accuracy())", "pass", "pass"),
    ],
)
def test_code_checks(code, normalization, dead):
    trees = code_checks.parse_sources({"a.py": code})
    assert code_checks.score_normalization(trees).status == normalization
    assert code_checks.dead_code(trees).status == dead


@pytest.mark.parametrize(
    ("sources", "message"),
    [
        ({"run.sh": "true"}, "no Python source"),
        ({"a.py": "pass", "b.py": "("}, "b.py does not parse"),
    ],
)
def test_code_that_cannot_be_checked_says_why(sources, message):
    with pytest.raises(code_checks.UncheckableCode, match=message):
        code_checks.parse_sources(sources)

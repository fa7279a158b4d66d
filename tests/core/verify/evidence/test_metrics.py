from helpers import foreign_claim


def test_raw_metrics_keep_their_precision(space):
    foreign_claim(space, variants=[None])
    first = space.run("claims", "C1", "--metrics", "--json").json[0]
    assert first["name"] == "accuracy"
    assert first["value"] == 0.123456789012
    assert first["main"] == 0.5

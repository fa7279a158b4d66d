from helpers import foreign_claim


def test_a_cost_file_is_no_result_and_its_estimates_are_not_spend(space):
    foreign_claim(space, variants=[None])
    cost = {"estimated_full_run_gpu_hours": 9, "gpu_hours_remaining": 3}
    space.write("verify/C1_first/variants/model-swap-0/cost.json", cost)
    [variant] = space.status().tree.claims[0].evidence.variants
    assert [path.name for path in variant.results] == ["result.json"]
    assert variant.gpu_hours is None

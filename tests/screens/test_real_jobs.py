"""On other people's files, each answer is at most five keys from the first screen."""

import pytest
from helpers import REAL, needs_real
from terminal import console

pytestmark = needs_real
SIZES = [(160, 48), (120, 35), (80, 24)]
MOST_PRESSES = 5


async def press_each(terminal, keys):
    assert len(keys.split()) <= MOST_PRESSES
    for key in keys.split():
        await terminal.press(key)
        await terminal.settle()


@pytest.mark.parametrize("size", SIZES)
async def test_why_embeddings_has_no_measurements(size):
    async with console(REAL / "loops/guitar-alchemist", size) as terminal:
        await press_each(terminal, "enter")
        await terminal.sees_in("preview", "53 degraded: index_absent_on_runner")


@pytest.mark.parametrize("size", SIZES)
async def test_the_file_and_the_field_behind_the_false_fail(size):
    async with console(REAL / "verify/emotion-circuit-false-fail", size) as terminal:
        await press_each(terminal, "enter enter enter")
        await terminal.sees("verify/VERIFY_REPORT.md", "table column Terminal State")
        (cited,) = [line for line in terminal.text.splitlines() if "▶" in line]
        assert "C3" in cited


@pytest.mark.parametrize("size", SIZES)
async def test_the_dose_response_is_a_chart(size):
    async with console(REAL / "verify/dna-round-1", size) as terminal:
        await press_each(terminal, "4 j m")
        await terminal.sees("helix_mkdssp_mean in per_dose")
        # The five doses, one of which is under the cursor.
        await terminal.until(lambda: terminal.panels["chart"].count("●") == 4)
        assert "◉" in terminal.panels["chart"]


@pytest.mark.parametrize("size", SIZES)
async def test_the_collapse_of_the_coherence_rate(size):
    async with console(REAL / "verify/thinking-reasoning-steering", size) as terminal:
        await press_each(terminal, "4 G m f")
        await terminal.sees("coherence_rate in results_summary")
        await terminal.sees_in("chart", "0.01667", "steering_alpha_pos2 · 0 ⚑")


@pytest.mark.parametrize("size", SIZES)
async def test_no_rung_beats_chance_on_pooled_ood(size):
    async with console(REAL / "evaluation/prompt-injection", size) as terminal:
        await press_each(terminal, "5")
        await terminal.sees("pooled_ood no model beats chance", "chance 0.3742")


async def test_the_chart_shows_the_progress_of_a_whole_night():
    async with console(REAL.parent / "cases/logs/one-night", (120, 35)) as terminal:
        await press_each(terminal, "3")
        await terminal.sees("2.336 → 1.116", "not measured")
        region = terminal.widget("chart").content_region
        lines = terminal.text.splitlines()[region.y : region.bottom]
        later_half = [line[region.x + region.width // 2 :] for line in lines]
        # Even the small gains of the second half are steps that can be seen.
        assert sum("●" in line for line in later_half) >= 3

"""The free scorers, against a real model."""

import re

import pytest
from judging import scored_rows
from predictions import encoded

SENTIMENT_MODEL = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
MODEL_WITHOUT_A_CLASSIFIER = "distilbert/distilbert-base-uncased"


@pytest.mark.integration
def test_a_real_hugging_face_classifier_scores_rows(space):
    def score(model, *options):
        return space.run("eval", "score", "rows.jsonl", "--model", model, *options)

    rows = [
        {"text": "A wonderful, moving film.", "label": 1},
        {"text": "Dreadful and boring.", "label": 0},
        {"text": "I loved it. " * 400, "label": 1},
        {"text": "", "label": 0},
    ]
    space.write("rows.jsonl", encoded("rows.jsonl", rows))
    assert "NEGATIVE, POSITIVE" in score(SENTIMENT_MODEL).err

    result = score(
        SENTIMENT_MODEL, "--positive-label", "positive", "--revision", "main"
    )
    assert result.code == 0
    verdicts = [round(row["predicted_proba_class1"]) for row in scored_rows(space)]
    assert verdicts[:3] == [1, 0, 1]
    assert not space.pending()

    first_rows = scored_rows(space)
    commit = re.search(r" at ([0-9a-f]{40}), in float32", result.err)[1]
    score(SENTIMENT_MODEL, "--positive-label", "positive", "--revision", commit)
    assert scored_rows(space) == first_rows

    untrained = score(MODEL_WITHOUT_A_CLASSIFIER, "--positive-label", "1")
    assert untrained.code == 2
    assert "no trained" in untrained.err

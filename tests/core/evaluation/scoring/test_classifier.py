"""Awkward Hugging Face models, each a tiny one with random weights."""

import importlib

import pytest
from judging import scored_rows
from predictions import encoded

pytestmark = pytest.mark.integration

VOCABULARY = ["[UNK]", "[PAD]", "[END]", "good", "bad", "film"]
TEXTS = ["good", "bad film", "good bad film bad", "film good " * 40, ""]
CONTEXT = 16
COMMIT = "0123456789abcdef" * 2 + "01234567"


def build(folder, kind, *, pad=True, side="right", dtype="float32", seed=0, **options):
    """Save a classifier whose tokenizer knows nothing of the model's short context."""
    torch = importlib.import_module("torch")
    tokenizers = importlib.import_module("tokenizers")
    transformers = importlib.import_module("transformers")
    numbers = {word: number for number, word in enumerate(VOCABULARY)}
    words = tokenizers.Tokenizer(tokenizers.models.WordLevel(numbers, "[UNK]"))
    words.pre_tokenizer = tokenizers.pre_tokenizers.Whitespace()
    tokenizer = transformers.PreTrainedTokenizerFast(
        tokenizer_object=words,
        eos_token="[END]",
        pad_token="[PAD]" if pad else None,
        padding_side=side,
    )
    config = transformers.AutoConfig.for_model(
        kind,
        vocab_size=len(VOCABULARY),
        hidden_size=8,
        intermediate_size=8,
        num_hidden_layers=1,
        num_attention_heads=1,
        max_position_embeddings=CONTEXT,
        initializer_range=0.5,
        bos_token_id=2,
        eos_token_id=2,
        **options,
    )
    torch.manual_seed(seed)
    model = transformers.AutoModelForSequenceClassification.from_config(config)
    model.to(getattr(torch, dtype)).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return model.eval()


def score(space, model="tiny", *options):
    rows = [{"text": text, "label": index % 2} for index, text in enumerate(TEXTS)]
    space.write("rows.jsonl", encoded("rows.jsonl", rows))
    command = ["eval", "score", "rows.jsonl", "--model", model, "--json"]
    result = space.run(*command, "--positive-label", "1", *options)
    assert result.code == 0, result.err
    return result.json["scorers"][0]["scored_by"]


def one_at_a_time(model, context):
    """The scores of TEXTS in float32, with no padding."""
    torch = importlib.import_module("torch")
    scores = []
    for text in TEXTS:
        tokens = [VOCABULARY.index(word) for word in text.split() or ["[END]"]]
        logits = model.float()(torch.tensor([tokens[:context]])).logits
        scores.append(logits.softmax(dim=-1)[0, 1].item())
    return scores


@pytest.mark.parametrize(
    ("kind", "options", "context"),
    [
        ("gpt2", {"pad": False}, CONTEXT),
        ("gpt2", {}, CONTEXT),  # only the tokenizer has a pad token
        ("gpt2", {"pad_token_id": 2}, CONTEXT),
        ("gpt2", {"pad_token_id": 1, "side": "left"}, CONTEXT),
        ("bert", {"pad_token_id": 1}, CONTEXT),
        ("bert", {"pad_token_id": 1, "dtype": "bfloat16"}, CONTEXT),
        ("roberta", {"pad_token_id": 1}, CONTEXT - 2),
    ],
)
def test_each_text_gets_the_score_that_it_would_alone(space, kind, options, context):
    model = build(space.root / "tiny", kind, **options)
    scored_by = score(space)
    scores = [row["predicted_proba_class1"] for row in scored_rows(space)]
    assert scores == pytest.approx(one_at_a_time(model, context), abs=1e-5)
    assert scored_by["dtype"] == "float32"
    assert scored_by["max_length"] == context
    assert scored_by["truncated_texts"] == 1


def test_a_folders_revision_follows_its_weights(space):
    revisions = []
    for seed in (0, 0, 1):
        build(space.root / "tiny", "bert", seed=seed)
        revisions.append(score(space)["revision"])
    assert revisions[0] == revisions[1] != revisions[2]


def test_a_branch_is_recorded_as_its_commit_all_the_way_to_the_writeup(
    space, tmp_path, monkeypatch
):
    snapshot = tmp_path / "snapshots" / COMMIT
    build(snapshot, "bert")
    transformers = importlib.import_module("transformers")
    loaded_at = []

    def from_the_snapshot(loader):
        load = loader.from_pretrained

        def from_pretrained(_name, revision, **options):
            loaded_at.append(revision)
            return load(snapshot, **options)

        monkeypatch.setattr(loader, "from_pretrained", from_pretrained)

    # The hub is played by a folder in the layout of its cache.
    config = str(snapshot / "config.json")
    monkeypatch.setattr(transformers.utils, "cached_file", lambda *_, **__: config)
    from_the_snapshot(transformers.AutoTokenizer)
    from_the_snapshot(transformers.AutoModelForSequenceClassification)

    assert score(space, "org/tiny", "--revision", "main")["revision"] == COMMIT
    assert loaded_at == [COMMIT, COMMIT]
    space.run("eval", "run", "--resamples", 20)
    assert space.load("evals/RUN.json")["scored_by"][0]["revision"] == COMMIT
    assert COMMIT in space.read("evals/WRITEUP.md")

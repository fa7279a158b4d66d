"""A real llama.cpp server on loopback, with a small model from the Hugging Face Hub."""

import json
import os
import shutil
import socket
import subprocess
import sys
import urllib.request
from contextlib import contextmanager
from pathlib import Path

from helpers import wait_for

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


def server_program():
    """llama-server from the PATH, or from where `make test-integration` puts it."""
    installed = Path(sys.prefix) / "llama.cpp/bin"
    return shutil.which("llama-server", path=f"{os.environ['PATH']}:{installed}")


def _describe_model(writer, config):
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])


def _describe_tokenizer(writer, folder):
    import gguf

    tokenizer = json.loads((folder / "tokenizer.json").read_text())
    ids = tokenizer["model"]["vocab"]
    tokens = sorted(ids, key=ids.get)
    special = {each["content"] for each in tokenizer["added_tokens"]}
    kinds = gguf.TokenType
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types(
        [kinds.CONTROL if each in special else kinds.NORMAL for each in tokens]
    )
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer)


def write_gguf(path):
    """Store the model in llama.cpp's format, which its publisher does not offer."""
    import gguf
    from huggingface_hub import snapshot_download
    from safetensors.torch import load_file

    folder = Path(
        snapshot_download(MODEL, allow_patterns=["*.json", "model.safetensors"])
    )
    config = json.loads((folder / "config.json").read_text())
    writer = gguf.GGUFWriter(path, "llama")
    _describe_model(writer, config)
    _describe_tokenizer(writer, folder)

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    head_size = config["hidden_size"] // config["num_attention_heads"]
    for name, weights in load_file(folder / "model.safetensors").items():
        if "q_proj" in name or "k_proj" in name:
            # llama.cpp rotates neighbouring rows, and transformers the two halves.
            halves = weights.unflatten(0, (-1, 2, head_size // 2))
            weights = halves.transpose(1, 2).flatten(0, 2)
        weights = weights.half() if weights.ndim > 1 else weights.float()
        writer.add_tensor(
            names.get_name(name, try_suffixes=[".weight"]), weights.numpy()
        )
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def _is_up(url):
    try:
        with urllib.request.urlopen(f"{url}/health", timeout=5):
            return True
    except OSError:
        return False


@contextmanager
def serving(folder, context_tokens):
    """Yield the base URL of a server that runs for as long as this context does."""
    write_gguf(folder / "model.gguf")
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    options = f"--host 127.0.0.1 --port {port} --ctx-size {context_tokens} --parallel 1 --threads 1"
    command = [server_program(), "--model", folder / "model.gguf", *options.split()]
    with (
        (folder / "log").open("w") as log,
        subprocess.Popen(command, stdout=log, stderr=log) as server,
    ):
        try:
            url = f"http://127.0.0.1:{port}"
            wait_for(lambda: server.poll() is not None or _is_up(url))
            assert server.poll() is None, (folder / "log").read_text()
            yield f"{url}/v1"
        finally:
            server.kill()

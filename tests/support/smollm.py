"""Download a SmolLM2 model and convert it to a Q8_0 GGUF, unless that file is already there.

    python -m tests.support.smollm 135M FOLDER      prints the file's path

Converting the publisher's own weights at a fixed revision gives every machine the same file.
"""

import json
import sys
import tempfile
from pathlib import Path

import gguf
import numpy as np
from huggingface_hub import snapshot_download

REVISIONS = {
    "135M": "12fd25f77366fa6b3b4b768ec3050bf629380bac",
    "360M": "a10cc1512eabd3dde888204e902eca88bddb4951",
    "1.7B": "31b70e2e869a7173562077fd711b654946d38674",
}
FILES = ["config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors"]


def read_bf16_tensors(path):
    raw = np.memmap(path, dtype=np.uint8, mode="r")
    size = int.from_bytes(raw[:8].tobytes(), "little")
    header = json.loads(raw[8 : 8 + size].tobytes())
    header.pop("__metadata__", None)
    for name, info in sorted(header.items()):
        if info["dtype"] != "BF16":
            raise ValueError(f"{name}: expected BF16, found {info['dtype']}")
        start, end = (8 + size + n for n in info["data_offsets"])
        wide = raw[start:end].view("<u2").astype(np.uint32) << 16
        yield name, wide.view(np.float32).reshape(info["shape"])


def interleave_rope(weight, heads):
    """Transformers keeps each head's rotary halves apart; llama.cpp pairs them."""
    return weight.reshape(heads, 2, -1, weight.shape[1]).swapaxes(1, 2).reshape(weight.shape)


def convert(source: Path, target: Path):
    config, tokenizer, tokenizer_config = (
        json.loads((source / name).read_text(encoding="utf-8"))
        for name in ("config.json", "tokenizer.json", "tokenizer_config.json")
    )
    heads, kv_heads = config["num_attention_heads"], config["num_key_value_heads"]
    out = gguf.GGUFWriter(target, "llama")
    out.add_name("SmolLM2 Instruct")
    out.add_file_type(gguf.LlamaFileType.MOSTLY_Q8_0)
    out.add_context_length(config["max_position_embeddings"])
    out.add_embedding_length(config["hidden_size"])
    out.add_block_count(config["num_hidden_layers"])
    out.add_feed_forward_length(config["intermediate_size"])
    out.add_head_count(heads)
    out.add_head_count_kv(kv_heads)
    out.add_rope_dimension_count(config["hidden_size"] // heads)
    out.add_rope_freq_base(config["rope_theta"])
    out.add_layer_norm_rms_eps(config["rms_norm_eps"])

    vocab = tokenizer["model"]["vocab"]
    tokens = sorted(vocab, key=vocab.get)
    control = {t["content"] for t in tokenizer["added_tokens"] if t["special"]}
    kinds = gguf.TokenType
    out.add_tokenizer_model("gpt2")
    out.add_tokenizer_pre("smollm")
    out.add_token_list(tokens)
    out.add_token_types([kinds.CONTROL if t in control else kinds.NORMAL for t in tokens])
    out.add_token_merges([m if isinstance(m, str) else " ".join(m) for m in tokenizer["model"]["merges"]])
    out.add_bos_token_id(config["bos_token_id"])
    out.add_eos_token_id(config["eos_token_id"])
    out.add_add_bos_token(False)
    out.add_chat_template(tokenizer_config["chat_template"])

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    q8 = gguf.GGMLQuantizationType.Q8_0
    for name, weight in read_bf16_tensors(source / "model.safetensors"):
        if name.endswith("q_proj.weight"):
            weight = interleave_rope(weight, heads)
        elif name.endswith("k_proj.weight"):
            weight = interleave_rope(weight, kv_heads)
        new_name = names.get_name(name, try_suffixes=(".weight",))
        if weight.ndim == 1:
            out.add_tensor(new_name, weight)
        else:
            out.add_tensor(new_name, gguf.quants.quantize(weight, q8), raw_dtype=q8)
    out.write_header_to_file()
    out.write_kv_data_to_file()
    out.write_tensors_to_file()
    out.close()


def ensure(size, folder):
    name = f"SmolLM2-{size}-Instruct"
    target = folder / f"{name}-Q8_0.gguf"
    if not target.exists():
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder) as scratch:
            snapshot_download(
                f"HuggingFaceTB/{name}", revision=REVISIONS[size], allow_patterns=FILES, local_dir=scratch
            )
            convert(Path(scratch), Path(scratch, target.name))
            Path(scratch, target.name).replace(target)
    return target


if __name__ == "__main__":
    print(ensure(sys.argv[1], Path(sys.argv[2]).absolute()))

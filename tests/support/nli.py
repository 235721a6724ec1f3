"""Builds an inference model from its safetensors, and prints its folder.

    python tests/support/nli.py FOLDER [base]

The tests use cross-encoder/nli-deberta-v3-xsmall (Apache-2.0), as 8-bit ONNX. `base` is what Sidecar
suggests, MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli (MIT). It stays at 32 bits, since 8 damage it.
Exporting needs PyTorch, which is installed into a temporary environment and removed with it.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

REPOSITORIES = {
    "xsmall": "cross-encoder/nli-deberta-v3-xsmall",
    "base": "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli",
}
FILES = ("tokenizer.json", "config.json", "model.onnx")
EXPORT_TOOLS = ("torch==2.13.0", "transformers", "onnx", "onnxruntime")


def build(folder, size="xsmall"):
    if all((folder / name).exists() for name in FILES):
        return
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        python = Path(scratch, "venv/bin/python")
        for command in (
            [sys.executable, "-m", "venv", Path(scratch, "venv")],
            [python, "-m", "pip", "install", "--quiet", "--no-compile", *EXPORT_TOOLS],
            [python, "-I", __file__, "--export", scratch, size],
        ):
            subprocess.run(command, check=True, stdout=sys.stderr)
        for name in FILES:
            Path(scratch, name).replace(folder / name)


def export(folder, size):
    import torch
    from onnxruntime.quantization import quantize_dynamic
    from transformers import AutoModelForSequenceClassification, AutoTokenizer

    repository = REPOSITORIES[size]
    tokenizer = AutoTokenizer.from_pretrained(repository)
    model = AutoModelForSequenceClassification.from_pretrained(repository, attn_implementation="eager")
    model = model.float().eval()  # Weights may be stored at 16 bits, which a CPU runs slowly.
    tokenizer.save_pretrained(folder)
    model.config.save_pretrained(folder)
    example = tokenizer(["The cat is asleep."], ["An animal rests."], return_tensors="pt")
    inputs = ["input_ids", "attention_mask"]
    torch.onnx.export(
        model,
        tuple(example[name] for name in inputs),
        folder / "model.onnx",
        input_names=inputs,
        output_names=["logits"],
        dynamic_axes={name: {0: "batch", 1: "tokens"} for name in inputs} | {"logits": {0: "batch"}},
        dynamo=False,
        opset_version=17,
    )
    if size == "xsmall":
        full = (folder / "model.onnx").replace(folder / "full.onnx")
        quantize_dynamic(full, folder / "model.onnx", per_channel=True)


if __name__ == "__main__":
    if sys.argv[1] == "--export":
        export(Path(sys.argv[2]), sys.argv[3])
    else:
        build(target := Path(sys.argv[1]).absolute(), *sys.argv[2:])
        print(target)

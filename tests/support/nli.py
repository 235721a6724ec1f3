"""Builds the inference model that the checker's tests use, and prints its folder.

    python tests/support/nli.py FOLDER

It is cross-encoder/nli-deberta-v3-xsmall (Apache-2.0), exported from its safetensors to 8-bit ONNX.
Exporting needs PyTorch, which is installed into a temporary environment and removed with it.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

REPOSITORY = "cross-encoder/nli-deberta-v3-xsmall"
FILES = ("tokenizer.json", "config.json", "model.onnx")
EXPORT_TOOLS = ("torch==2.13.0", "transformers", "onnx", "onnxruntime")


def build(folder):
    if all((folder / name).exists() for name in FILES):
        return
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        python = Path(scratch, "venv/bin/python")
        for command in (
            [sys.executable, "-m", "venv", Path(scratch, "venv")],
            [python, "-m", "pip", "install", "--quiet", "--no-compile", *EXPORT_TOOLS],
            [python, "-I", __file__, "--export", scratch],
        ):
            subprocess.run(command, check=True, stdout=sys.stderr)
        for name in FILES:
            Path(scratch, name).replace(folder / name)


def export(folder):
    import torch
    from onnxruntime.quantization import quantize_dynamic
    from transformers import AutoModelForSequenceClassification, AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(REPOSITORY)
    model = AutoModelForSequenceClassification.from_pretrained(REPOSITORY, attn_implementation="eager").eval()
    tokenizer.save_pretrained(folder)
    model.config.save_pretrained(folder)
    example = tokenizer(["The cat is asleep."], ["An animal rests."], return_tensors="pt")
    inputs = ["input_ids", "attention_mask"]
    torch.onnx.export(
        model,
        tuple(example[name] for name in inputs),
        folder / "full.onnx",
        input_names=inputs,
        output_names=["logits"],
        dynamic_axes={name: {0: "batch", 1: "tokens"} for name in inputs} | {"logits": {0: "batch"}},
        dynamo=False,
        opset_version=17,
    )
    quantize_dynamic(folder / "full.onnx", folder / "model.onnx", per_channel=True)


if __name__ == "__main__":
    target = Path(sys.argv[-1]).absolute()
    if sys.argv[1] == "--export":
        export(target)
    else:
        build(target)
        print(target)

"""Fine-tuning on one core, against the Trainer of transformers on the same encoder and pairs.

    discoframe fetch huggingface:model=sentence-transformers/all-MiniLM-L6-v2
    python benchmarks/finetuning.py [--pairs 640] [--tuned]

Each side makes one pass over a random sample of GDTB's training pairs, in batches of 32 and cut to 128 tokens. Times
are those of whole processes: imports, loading, tokenising and saving included. The Trainer pads each batch to its own
longest pair, and is given only the pairs that DiscoFrame trains on; DiscoFrame also scores the tenth that it holds
out. `--tuned` adds the Trainer with bfloat16 and batches by length, and DiscoFrame in float32.
"""

import argparse
import json
import os
import random
import sys
import tempfile
from pathlib import Path

from timing import DISCOFRAME, cost, data_folder

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
TARGET = 2


def trainer(folder, pairs, output, tuned):
    import transformers

    rows = [json.loads(line) for line in Path(pairs).read_text("utf-8").splitlines()]
    labels = sorted({row["label"] for row in rows})
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    model = transformers.AutoModelForSequenceClassification.from_pretrained(folder, num_labels=len(labels))
    examples = [
        {**tokenizer(row["left"], row["right"], truncation=True, max_length=128), "label": labels.index(row["label"])}
        for row in rows[len(rows) // 10 :]
    ]
    faster = {"bf16": True, "train_sampling_strategy": "group_by_length"} if tuned == "tuned" else {}
    arguments = transformers.TrainingArguments(
        output, num_train_epochs=1, per_device_train_batch_size=32, save_strategy="no", use_cpu=True, **faster
    )
    run = transformers.Trainer(model, arguments, train_dataset=examples, processing_class=tokenizer)
    run.train()
    run.save_model()


def main():
    import discoframe as df
    from discoframe_plugins.huggingface.hub import find

    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--pairs", type=int, default=640)
    parser.add_argument("--tuned", action="store_true")
    options = parser.parse_args()
    folder = find(MODEL)
    sample = random.Random(0).sample(list(df.read_pairs(data_folder() / "gum/train/rels")), options.pairs)
    with tempfile.TemporaryDirectory() as scratch:
        # With a cache that had seen these pairs, there would be nothing left to train.
        os.environ |= {"DISCOFRAME_CACHE": f"{scratch}/cache", "TOKENIZERS_PARALLELISM": "false"}
        pairs = Path(scratch, "pairs.jsonl")
        rows = [{"left": pair.left.text, "right": pair.right.text, "label": pair.label} for pair in sample]
        pairs.write_text("".join(json.dumps(row) + "\n" for row in rows), "utf-8")
        ours = [*DISCOFRAME, "train", pairs, "-o", f"{scratch}/ours", "--jobs", 1]
        ours += ["--encoder", "text:same_edges=false,same_spacing=false", "--classifier"]
        classifier = f"transformer:model={MODEL},epochs=1,gpu=false"
        peer = [sys.executable, __file__, "trainer", folder, pairs, f"{scratch}/theirs"]
        commands = {"Trainer, float32": [*peer, "stock"], "discoframe train": [*ours, classifier]}
        if options.tuned:
            commands["Trainer, bfloat16, by length"] = [*peer, "tuned"]
            commands["discoframe train, float32"] = [*ours, f"{classifier},precision=float32"]
        costs = {name: cost(*command) for name, command in commands.items()}
    stock = costs["Trainer, float32"].seconds
    for name, each in costs.items():
        print(f"{name:30} {each.seconds:6.1f} CPU s {each.megabytes:6.0f} MB {stock / each.seconds:5.1f}x")
    if stock < TARGET * costs["discoframe train"].seconds:
        sys.exit(f"Less than {TARGET} times as fast as the Trainer.")


if __name__ == "__main__":
    trainer(*sys.argv[2:]) if sys.argv[1:2] == ["trainer"] else main()

"""Peers that are built on transformers, with its default settings unless they say otherwise."""

from itertools import islice
from pathlib import Path

from timing import clock

from peers.files import peer, rows, write

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
MASKED_MODEL = "FacebookAI/roberta-base"


def folder_of(model):
    from huggingface_hub import try_to_load_from_cache

    if not isinstance(config := try_to_load_from_cache(model, "config.json"), str):
        raise FileNotFoundError(2, "It has not been fetched", model)
    return str(Path(config).parent)


@peer("transformers")
def transformers_embed(path, output):
    import torch
    from transformers import AutoModel, AutoTokenizer

    tokenizer, model = (kind.from_pretrained(ENCODER, local_files_only=True) for kind in (AutoTokenizer, AutoModel))
    with clock(), torch.inference_mode():
        spans, vectors = iter(sorted((pair[side] for pair in rows(path) for side in ("left", "right")), key=len)), []
        while batch := list(islice(spans, 32)):
            tokens = tokenizer(batch, padding=True, truncation=True, return_tensors="pt")
            mask = tokens["attention_mask"][..., None]
            vectors += ((model(**tokens).last_hidden_state * mask).sum(1) / mask.sum(1)).tolist()
    write(output, vectors)


def fine_tune(path, output, **settings):
    """One pass over the nine tenths that DiscoFrame trains on. It scores none of the rest."""
    from transformers import (
        AutoModelForSequenceClassification,
        AutoTokenizer,
        BertModel,  # noqa: F401 (it would be imported on the clock)
        Trainer,
        TrainingArguments,
    )

    with clock():
        pairs, folder = list(rows(path)), folder_of(ENCODER)
        labels, tokenizer = sorted({pair["label"] for pair in pairs}), AutoTokenizer.from_pretrained(folder)
        model = AutoModelForSequenceClassification.from_pretrained(folder, num_labels=len(labels))
        taught = [
            {
                **tokenizer(pair["left"], pair["right"], truncation=True, max_length=128),
                "label": labels.index(pair["label"]),
            }
            for pair in pairs[len(pairs) // 10 :]
        ]
        arguments = TrainingArguments(
            output, num_train_epochs=1, per_device_train_batch_size=32, save_strategy="no", use_cpu=True, **settings
        )
        trainer = Trainer(model, arguments, train_dataset=taught, processing_class=tokenizer)
        trainer.train()
        trainer.save_model()


@peer("transformers Trainer")
def transformers_trainer(path, output):
    fine_tune(path, output)


@peer("transformers Trainer, tuned")
def tuned_trainer(path, output):
    """With batches of like length, and in bfloat16 unless that would be emulated, which is slower."""
    import torch

    has_bfloat16 = any(map(torch.cpu.get_capabilities().get, ("avx512_bf16", "amx_bf16", "bf16")))
    fine_tune(path, output, bf16=has_bfloat16, train_sampling_strategy="group_by_length")


@peer("text-classification pipeline")
def classification_pipeline(path, output):
    """The same encoder. Its head is untrained, which costs the same."""
    from transformers import pipeline

    classify = pipeline("text-classification", folder_of(ENCODER), device="cpu")
    with clock():
        pairs = [{"text": pair["left"], "text_pair": pair["right"]} for pair in rows(path)]
        found = classify(pairs, truncation=True, max_length=128)
    write(output, found)


def with_gaps(path):
    return [f"{pair['left'].rstrip(' ,.')}, <mask> {pair['right'].rstrip(' ,.')}." for pair in rows(path)]


@peer("fill-mask pipeline")
def fill_mask_pipeline(path, output):
    from transformers import pipeline

    fill = pipeline("fill-mask", folder_of(MASKED_MODEL), device="cpu")
    with clock():
        found = fill(with_gaps(path), targets=[" because", " so", " since", " but", " although", " while"])
    write(output, found)


@peer("feature-extraction pipeline")
def extraction_pipeline(path, output):
    from transformers import pipeline

    extract = pipeline("feature-extraction", folder_of(MASKED_MODEL), device="cpu")
    with clock():
        lines, tokenizer = with_gaps(path), extract.tokenizer
        gaps = [ids.index(tokenizer.mask_token_id) for ids in tokenizer(lines)["input_ids"]]
        found = [each[0, gap].tolist() for each, gap in zip(extract(lines, return_tensors=True), gaps, strict=True)]
    write(output, found)

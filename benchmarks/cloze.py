"""`cloze` and `transformer` beside the pipelines of transformers, on GDTB's implicit relations.

    python benchmarks/cloze.py [FINE_TUNED_MODEL] [--precision float32]

Both sides have the same weights and read the same tokens, so they differ only in how they compute. `cloze` takes the
cause and contrast rows of train and dev, and the fine-tuned model, which must have `cloze = true`, takes all of dev.
Times are processor seconds in the library, after loading and with an empty cache.
"""

import argparse
import os
import tempfile
import time

import numpy as np
import transformers
from attrs import evolve
from sklearn.metrics import accuracy_score, balanced_accuracy_score
from timing import data_folder

import discoframe as df
from discoframe_plugins.classifiers.transformer.fitted import marked, scores_of, tokenised
from discoframe_plugins.huggingface import hub
from discoframe_plugins.huggingface.frozen import shared
from discoframe_plugins.miners.cues.pack import labels_by_cue

WARM_UP = [("It froze", "we left")]


def compare(name, pairs, metric, ours, stock):
    gold, rates = [record.label for record in pairs.records()], []
    for system, predict in (("the pipeline", stock), ("DiscoFrame", lambda: [p.label for p in ours.predict(pairs)])):
        start = time.process_time()
        score = 100 * metric(gold, predict())
        rates.append(len(gold) / (time.process_time() - start))
        print(
            f"{name:12}{system:14}{score:6.1f}% {rates[-1]:6.1f} pairs/s {rates[-1] / rates[0]:5.1f} times", flush=True
        )


def views_of(model, pairs):
    [batch] = df.PairSet.from_records(pairs.records()).batches
    return [encoding.encode(batch) for encoding in model.encodings]


def as_text(tokenizer, sequences):
    return [tokenizer.decode(each.ids[1:-1].tolist(), clean_up_tokenization_spaces=False) for each in sequences]


def cloze(precision):
    folders = [data_folder() / "gum" / split / "rels" for split in ("train", "dev")]
    pairs = df.read_pairs(folders, types=["implicit"], labels="cause-contrast")
    model = df.load(f"cloze:precision={precision},gpu=false")
    model.predict(WARM_UP)
    options, pipeline = (
        model.classifier,
        transformers.pipeline("fill-mask", str(hub.find(hub.FINE_TUNED)), device="cpu"),
    )
    writer = shared(options.model, precision, False, with_head=True)[0].gap_writer(options.template, options.length)
    texts = as_text(pipeline.tokenizer, [each.tokens for each in writer(*views_of(model, pairs))])
    cues = labels_by_cue(options.patterns)
    labels = {
        ids[0]: label for ids, label in zip(writer.cue_ids(list(cues)), cues.values(), strict=True) if len(ids) == 1
    }
    targets = pipeline.tokenizer.convert_ids_to_tokens(list(labels))

    def label_of(answers):
        return max(model.labels, key=lambda label: sum(a["score"] for a in answers if labels[a["token"]] == label))

    def stock():
        return list(map(label_of, pipeline(texts, targets=targets, top_k=len(targets))))

    compare("cloze", pairs, balanced_accuracy_score, model, stock)


def fine_tuned(folder, precision):
    pairs, model = df.read_pairs(data_folder() / "gum/dev/rels", types=["implicit"]), df.load(folder)
    fitted = evolve(model.classifier, options=evolve(model.classifier.options, precision=precision))
    model = evolve(model, classifier=fitted)
    model.predict(WARM_UP)
    tokenizer = transformers.AutoTokenizer.from_pretrained(hub.find(fitted.options.model))
    network = transformers.AutoModel.from_pretrained(hub.find(fitted.options.model))
    network.load_state_dict(fitted.backbone.network.state_dict())
    pipeline = transformers.pipeline("feature-extraction", network, tokenizer=tokenizer, device="cpu")
    sequences = tokenised(marked(views_of(model, pairs), cloze=True), fitted.backbone, fitted.options)
    texts, gaps = (
        as_text(tokenizer, sequences),
        [each.ids.tolist().index(tokenizer.mask_token_id) for each in sequences],
    )

    def stock():
        vectors = np.stack([each[0, gap] for each, gap in zip(pipeline(texts, return_tensors=True), gaps, strict=True)])
        return [model.labels[best] for best in scores_of(vectors, fitted.head).argmax(1)]

    compare("transformer", pairs, accuracy_score, model, stock)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", nargs="?", help="a model of the classifier `transformer`; without one, `cloze`")
    parser.add_argument("--precision", default="fastest")
    arguments = parser.parse_args()
    transformers.logging.set_verbosity_error()
    with tempfile.TemporaryDirectory() as cache:
        os.environ["DISCOFRAME_CACHE"] = cache
        fine_tuned(arguments.model, arguments.precision) if arguments.model else cloze(arguments.precision)

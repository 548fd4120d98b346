import numpy as np
import pytest

import discoframe as df
from discoframe_plugins.filters.label_shift import LabelShiftFilter


def fit(pairs, model):
    from discoframe.stages.train import training_data

    return LabelShiftFilter(model=str(model), rate=0.01, epochs=5, gpu=False).fit(
        training_data(df.PairSet.of(pairs), 0)
    )


def test_pairs_whose_cue_changes_their_encoding_most_are_dropped(tiny, make_pairs):
    # To this encoder, one cue is the word that tells the other label, and the other is a word like any other.
    telling = {"cause": "markcontrast", "contrast": "markcause"}
    rows = make_pairs(400)
    cues = [(telling[row["label"]], "thus", None)[number % 3] for number, row in enumerate(rows)]
    pairs = list(df.PairSet.of([row | {"cue": cue} for row, cue in zip(rows, cues, strict=True)]))
    dropped = [isinstance(result, df.Drop) for result in fit(pairs, tiny).apply(pairs)]
    telling_share, plain_share, uncued_share = (np.mean(dropped[start::3]) for start in range(3))
    assert telling_share > 0.5 and plain_share < 0.1 and uncued_share == 0


def test_the_threshold_is_each_labels_mean_cosine_with_the_cue_where_it_stood(tiny, write):
    sentences = [f"Because the {x} road froze over, we left the {x} car there." for x in "abcd"]
    sentences += [f"We left the {x} car at home, but the {x} bus came very late." for x in "efgh"]
    pairs = list(df.mine(write("text.txt", " ".join(sentences)), miners=["cues"], jobs=1))
    fitted = fit(pairs, tiny)

    def cosine(pair):
        left, right = pair.left.text, pair.right.text
        lefts = [left, f"because {left}" if pair.cue == "because" else left]
        rights = [right, f"but {right}" if pair.cue == "but" else right]
        bare, marked = fitted.network.vectors(df.Texts(lefts, rights))
        return bare @ marked / np.linalg.norm(bare) / np.linalg.norm(marked)

    assert len(pairs) == 8 and fitted.means.keys() == {"cause", "contrast"}
    for label, threshold in fitted.means.items():
        assert threshold == pytest.approx(np.mean([cosine(pair) for pair in pairs if pair.label == label]), abs=1e-6)


def test_it_shapes_the_training_set_of_a_model(tiny, make_pairs):
    rows = [row | {"cue": "so"} for row in make_pairs(60)]
    model = df.train(rows, filters=[LabelShiftFilter(model=str(tiny))], classifier="majority", jobs=1)
    assert 0 < model.funnel[-1].dropped["its meaning shifts without the cue"] < 60


def test_a_set_without_cues_is_refused(tiny, make_pairs):
    with pytest.raises(df.DiscoFrameError, match="strip-cue"):
        fit(make_pairs(10), tiny)

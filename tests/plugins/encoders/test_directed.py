import numpy as np
import pytest

import discoframe as df

COLUMNS = "doc unit1_toks unit2_toks unit1_txt unit2_txt s1_toks s2_toks unit1_sent unit2_sent dir orig_label label\n"
HEADER = COLUMNS.replace(" ", "\t")
ROW = "d\t40-42\t60-61\tAlthough it rained\twe left\t40-43\t60-61\tAlthough it rained .\twe left\t{}\tfine\tcause\n"


def test_they_describe_the_dependent_and_its_place_and_see_no_other_column(write):
    pairs = df.read_pairs(write("a.rels", HEADER + ROW.format("1>2") + ROW.format("").replace("cause", "other")))
    blind, model = pairs.batches[0].blind(), df.train(pairs, encoders=["dependent", "structure", "outline"], jobs=1)
    dependent, structure, outline = (each.encode(blind) for each in model.encodings)
    assert blind.column("meta")[0] == {"unit1_toks": "40-42", "unit2_toks": "60-61"}
    assert dependent.item(0) == {"left": ["alth-", "it", "rain-"], "right": ["-ugh", "-it", "-ned"]}
    assert structure.item(0) == {
        "left": ["two sentences 1>2", "opening"],
        "right": ["11-30 apart 1>2", "whole", "by word 100 1>2"],
    }
    assert outline.values[0] == pytest.approx([np.log(3), np.log(4), 1, 0, 1, 1 / 3, 0, 0, 0])
    assert dependent.item(1) == structure.item(1) == {"left": [], "right": []} and not outline.values[1].any()


def test_the_defaults_use_a_direction(make_pairs):
    def directed(seed):
        return [
            r | {"direction": "1<2" if r["label"] == "cause" else "1>2"} for r in make_pairs(200, signal=0, seed=seed)
        ]

    model, bare = df.train(directed(0), jobs=1), make_pairs(20, signal=0)
    assert df.evaluate(model, directed(1), jobs=1).accuracy == 1
    assert np.array_equal(model.probabilities(bare), model.probabilities([r | {"direction": "1<2"} for r in bare]))


def test_without_a_direction_the_defaults_are_stems_and_overlap(make_pairs, tmp_path):
    train, test = make_pairs(200, signal=0.5), [r | {"direction": "1>2"} for r in make_pairs(50, signal=0.5, seed=1)]
    df.train(train, jobs=1).save(tmp_path / "model")
    plain = df.train(train, encoders=["stems", "overlap"], jobs=1)
    assert np.allclose(df.load(tmp_path / "model").probabilities(test), plain.probabilities(test), atol=1e-6)

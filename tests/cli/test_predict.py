import pytest

import discoframe as df

ROWS = [("It froze", "we left"), ("___", "__ _"), ("", "so"), ("#NAME?", "we ran"), ("It rained", "we stayed")]


@pytest.mark.parametrize("name", ["a.jsonl", "a.csv", "a.rels", "a.parquet"])
def test_every_row_comes_out_in_order(cli, write, make_pairs, name):
    df.train(make_pairs(40), jobs=1).save("model")
    df.PairSet.of(ROWS).save("a.jsonl")
    df.PairSet.of(ROWS).save("a.parquet")
    write("a.csv", "\n".join(map(",".join, [("left", "right"), *ROWS])))
    write("a.rels", "\n".join(map("\t".join, [("unit1_txt", "unit2_txt"), *ROWS])))
    records = cli("predict", "model", name).records
    assert [(each["left"], each["right"]) for each in records] == ROWS
    assert all(each["predicted"] in ("cause", "contrast") for each in records)

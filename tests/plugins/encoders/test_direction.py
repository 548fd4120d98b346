import discoframe as df


def test_the_arrow_points_from_the_dependent_to_the_head():
    pairs = [{"left": "a", "right": "b", "direction": direction} for direction in ("1>2", "1<2", None)]
    [view] = df.encode(pairs, "direction", jobs=1)
    assert [view[pair] for pair in range(3)] == [
        (["dependent"], ["head"]),
        (["head"], ["dependent"]),
        (["undirected"], ["undirected"]),
    ]


def test_direction_tells_apart_pairs_with_the_same_words():
    labels = {"1>2": "cause", "1<2": "result"}
    pairs = [
        {"left": f"it rained {i}", "right": "we left", "direction": direction, "label": label}
        for i in range(10)
        for direction, label in labels.items()
    ]
    model = df.train(pairs, encoders=["words", "direction"], classifier="naive-bayes", jobs=1)
    asked = [{"left": "it rained", "right": "we left", "direction": direction} for direction in labels]
    assert [prediction.label for prediction in model.predict(asked)] == ["cause", "result"]

import json

import pytest
from attrs import frozen

import discoframe as df


def lefts(pairs):
    return {pair["left"] for pair in pairs} if isinstance(pairs, list) else set(pairs.column("left"))


def scored(results, part="test", cell=0):
    return [each.pairs for each in results.outcomes if (each.cell, each.target.part) == (cell, part)]


def test_documents_stay_whole_and_the_final_model_gains_dev_but_never_test(run, make_pairs):
    records = make_pairs(1000)
    results, fitted = run({"a": records}, sweep={"model.classifier.smoothing": [0.1, 1]})
    [test], [dev] = scored(results), scored(results, "dev")
    sides = [{r["doc"] for r in records if r["left"] in own} for own in (fitted[0], lefts(dev), lefts(test))]
    assert sum(map(len, sides)) == len(set().union(*sides)) == 200
    assert 10 < len(sides[1]) < 35 and 10 < len(sides[2]) < 35
    # The two cells share one fit of their encoder.
    assert fitted[1:] == [lefts(records) - lefts(test)]


def test_a_documents_side_depends_on_nothing_but_its_id_and_the_seed(run, make_pairs):
    small, large = (set(scored(run({"a": make_pairs(n, seed=n)})[0])[0].column("doc")) for n in (500, 1000))
    assert small == {doc for doc in large if int(doc[1:]) < 100}


def test_pairs_with_no_document_are_grouped_by_shared_spans(run, make_pairs):
    spans = [record["left"] for record in make_pairs(1200)]
    chains = [{"left": spans[n], "right": spans[n + 1], "label": "xy"[n % 2]} for n in range(1199) if n % 6 != 5]
    results, fitted = run({"a": chains})
    assert {spans.index(left) // 6 for left in fitted[0]}.isdisjoint(
        spans.index(x) // 6 for x in lefts(scored(results)[0])
    )


def test_training_loses_what_equals_a_test_pair_or_shares_its_document_and_no_test_row_is_lost(run, make_pairs):
    train, test = make_pairs(300), make_pairs(50, seed=1, prefix="t")
    test += [train[0] | {"doc": "t99", "left": train[0]["left"].upper() + " ."}, test[0], test[1] | {"doc": "d9"}]
    results, fitted = run({"a": train, "b": test}, {"train": "a", "test": "b"})
    assert results.rows[0]["pairs"] == 53
    assert fitted == [lefts(train[1:45] + train[50:])]
    [stage] = [stage for stage in results.funnel if stage.name == "remove leaks"]
    assert stage.dropped == {"equals a held-out pair": 1, "comes from a held-out document": 5}


def test_sets_of_the_same_documents_are_refused_unless_one_names_its_part(run, make_pairs):
    sets, evaluation = {"a": make_pairs(), "b": make_pairs(seed=1)}, {"train": "a", "test": "b"}
    with pytest.raises(df.DiscoFrameError, match='part = "test"'):
        run(sets, evaluation)
    results, fitted = run(sets, evaluation, b={"part": "test"})
    assert len(fitted[0]) + results.rows[0]["pairs"] == 400


def test_mined_duplicates_are_removed_and_a_second_mined_set_gives_its_held_out_side(run, sample):
    documents = [json.loads(line) for line in sample.read_text().splitlines()]
    documents.append(documents[0] | {"id": "reprint"})
    mining = {"miners": ["cues"]}
    evaluation = {"train": "a", "test": ["a", "b"], "test_share": 0.3}
    results, _ = run({"a": documents, "b": documents}, evaluation, a=mining, b=mining | {"filters": ["length:min=4"]})
    assert next(stage for stage in results.funnel if stage.name == "remove duplicates").dropped.total() == 4
    whole, filtered = scored(results)
    assert set() < lefts(filtered) < lefts(whole)


def test_pairwise_tasks_train_balanced_and_weigh_every_test_row(run, make_pairs):
    gold = make_pairs(100, ("x", "x", "x", "y"), seed=1, prefix="t")
    sets = {"a": make_pairs(900, ("x", "y", "y", "y", "z")), "b": gold}
    results, fitted = run(sets, {"train": "a", "test": ["a", "b"], "pairwise": True}, b={"borrow": {"z": "a"}})
    assert [(row["test"], row["task"]) for row in results.rows] == [
        (s, t) for s in "ab" for t in ("x vs y", "x vs z", "y vs z")
    ]
    assert {row["majority"] for row in results.rows} == {0.5}
    assert results.rows[3]["pairs"] == 100
    labels = [record["label"] for record in sets["a"] if record["left"] in fitted[0]]
    assert labels.count("x") == labels.count("y") == len(labels) / 2
    borrowed = lefts(scored(results)[4]) - lefts(gold)
    assert borrowed and borrowed <= lefts(scored(results)[1])


def test_filters_are_compared_on_the_same_test_pairs_at_equal_training_size(run, make_pairs):
    results, fitted = run({"a": make_pairs(1000)}, sweep={"data.a.filters": [[], ["length:min=5"]]})
    assert lefts(scored(results, cell=0)[0]) == lefts(scored(results, cell=1)[0])
    assert len(fitted[0]) == len(fitted[1]) < 500
    assert min(len(left.split()) for left in fitted[0]) == 3
    assert min(len(left.split()) for left in fitted[1]) == 5


def test_a_sample_has_equal_sizes_and_filters_little_more_than_it_keeps(run, make_pairs):
    results, fitted = run({"a": make_pairs(2000)}, {"folds": 2}, a={"per_label": 100, "filters": ["length:min=4"]})
    assert scored(results)[0].label_counts() == {"cause": 100, "contrast": 100}
    assert next(stage for stage in results.funnel if stage.name == "filter: length").kept < 215
    assert len(fitted[-1]) == 200


def test_a_sweep_over_sample_size_keeps_the_test_pairs(run, make_pairs):
    results, fitted = run({"a": make_pairs(2000)}, sweep={"data.a.per_label": [100, 800]})
    assert lefts(scored(results, cell=0)[0]) == lefts(scored(results, cell=1)[0])
    assert fitted[0] < fitted[1]
    assert len(fitted[1]) / len(fitted[0]) == pytest.approx(8, 0.02)


def test_cross_validation_tests_each_pair_once_a_repeat_with_its_document_held_out(run, make_pairs):
    records = make_pairs(200)
    results, fitted = run({"a": records}, {"folds": 4, "repeats": 2})
    held_out = [{r["doc"] for r in records if r["left"] not in own} for own in fitted[:8]]
    assert [len(own) for own in fitted] == [150] * 8 + [200]
    assert [len(docs) for docs in held_out] == [10] * 8
    assert len(set().union(*held_out[:4])) == len(set().union(*held_out[4:])) == 40
    assert held_out[0] not in held_out[4:]
    assert sum(sum(row.values()) for row in results.rows[0]["confusion"].values()) == 400


@pytest.mark.parametrize("evaluation", [{}, {"folds": 3}])
def test_a_filter_that_learns_sees_and_drops_training_pairs_only(run, make_pairs, evaluation):
    learnt = []

    class DropFirst:
        def fit(self, data):
            learnt.append({pair.left.text for batch in data.batches for pair in batch.inputs})
            return self

        def apply(self, pairs):
            return [df.Drop("first") if pair.left.text == min(learnt[-1]) else pair for pair in pairs]

    results, fitted = run({"a": make_pairs()}, evaluation, a={"filters": [DropFirst()]})
    assert fitted[0] == learnt[0] - {min(learnt[0])}
    assert results.rows[0]["pairs"] == (400 if evaluation else 400 - len(learnt[0]))
    assert len(learnt[0]) < 400


def test_dev_loses_what_it_shares_with_test(run, make_pairs):
    test = make_pairs(100, seed=1, prefix="t")
    sets = {"a": make_pairs(), "d": test[:50] + make_pairs(30, seed=2, prefix="v"), "t": test}
    results, _ = run(sets, {"train": "a", "dev": "d", "test": "t"})
    assert (results.dev_rows[0]["pairs"], results.rows[0]["pairs"]) == (30, 100)
    with pytest.raises(df.DiscoFrameError, match="no dev pair is left"):
        run(sets | {"d": test}, {"train": "a", "dev": "d", "test": "t"})


def test_no_fold_trains_on_a_span_from_a_held_out_document(run, make_pairs):
    records = [r | {"right_doc": f"d{n * 7 % 40}"} if n % 5 == 0 else r for n, r in enumerate(make_pairs(200))]
    results, fitted = run({"a": records}, {"folds": 4})
    for fold, own in enumerate(fitted[:4]):
        sides = [[r for r, n in zip(records, results.outcomes[0].folds[0], strict=True) if n == fold]]
        sides.append([r for r in records if r["left"] in own])
        tested, trained = ({r[key] for r in side for key in ("doc", "right_doc") if key in r} for side in sides)
        assert trained and tested.isdisjoint(trained)


@pytest.mark.parametrize("sizes", [[50, "none"], [{"cause": 20, "contrast": 90}, {"cause": 90, "contrast": 20}]])
def test_any_sweep_over_sample_size_keeps_the_test_pairs(run, make_pairs, sizes):
    results, fitted = run({"a": make_pairs(1000)}, sweep={"data.a.per_label": sizes})
    assert lefts(scored(results, cell=0)[0]) == lefts(scored(results, cell=1)[0])
    assert 70 < len(fitted[0]) < 100
    assert not any("different pairs" in note for note in results.notes)


def test_a_set_that_lends_to_training_is_tested_on_its_held_out_side(run, make_pairs):
    sets = {"a": make_pairs(), "b": make_pairs(600, ("z", "cause"), seed=1, prefix="b")}
    results, _ = run(sets, {"train": "a", "test": ["a", "b"]}, a={"borrow": {"z": "b"}})
    assert results.model.labels == ("cause", "contrast", "z")


def test_a_file_is_one_document_from_whichever_folder_it_is_reached(write, sample, tmp_path):
    for number, line in enumerate(sample.read_text().splitlines()):
        write(f"all/{'ab'[number % 2]}/{number // 2}.txt", json.loads(line)["text"])
    assert len(set(df.mine([tmp_path / "all/a", tmp_path / "all/b"], jobs=1).column("doc"))) == 30
    data = {name: {"path": tmp_path / path, "miners": "cues"} for name, path in (("all", "all"), ("b", "all/b"))}
    results = df.run({"data": data, "evaluation": {"train": "all", "test": "b", "test_share": 0.4}})
    assert results.audit[0]["detail"].startswith("0 of")
    assert all(doc.startswith("b/") for doc in results.outcomes[0].pairs.column("doc"))


def test_a_plain_class_filters_the_test_pairs_of_a_sweep_as_it_does_those_of_one_cell(write, make_pairs):
    class Short:
        def apply(self, pairs):
            return [pair if len(pair.left.text) < 25 else df.Drop("long") for pair in pairs]

    registry = df.Registry()
    registry.register("filter", "short", Short)
    tables = {"data": {"a": {"path": write("a.jsonl", make_pairs()), "filters": ["short"]}}, "jobs": 1}
    for sweep in ({}, {"model.classifier": ["majority", "naive-bayes"]}):
        [test] = scored(df.run(tables | {"sweep": sweep}, registry=registry))
        assert max(map(len, test.column("left"))) < 25


def test_cells_whose_encoders_differ_only_in_the_class_of_a_part_are_kept_apart(write, make_pairs):
    @frozen
    class First:
        at = 0

    @frozen
    class Last:
        at = -1

    @frozen
    class OneWord:
        pick: object

        def encode(self, pairs):
            return df.Symbols.from_pairs((["x"], [text.split()[self.pick.at]]) for text in pairs.column("right"))

    sweep = {"model.encoders": [[OneWord(First())], [OneWord(Last())]]}
    tables = {"data": {"a": {"path": write("a.jsonl", make_pairs())}}, "model": {"classifier": "naive-bayes"}}
    first, last = df.run(tables | {"sweep": sweep, "jobs": 1}).rows
    assert first["accuracy"] < 0.8 and last["accuracy"] == 1


def story(name, number):
    return (
        f"The {name} boat {number} was late because pump {name} {number} failed. It was {number} tons, but it floated."
    )


STOCK = " We are sorry because we care."


@pytest.mark.parametrize("ids", [False, True], ids=["no ids", "the same numbers as ids"])
@pytest.mark.parametrize("stock", [1, 60])
def test_other_documents_under_the_same_ids_are_all_tested_and_all_trained_on(write, ids, stock):
    data = {}
    for name, size in (("train", 100), ("test", 60)):
        texts = [story(name, n).replace("tons", name) + STOCK * (n < stock) for n in range(size)]
        rows = [{"text": text} | ({"id": n} if ids else {}) for n, text in enumerate(texts)]
        data[name] = {"path": write(f"{name}/data.jsonl", rows), "miners": "cues"}
    [row] = df.run({"jobs": 1, "data": data, "evaluation": {"train": "train", "test": "test"}}).rows
    assert (row["pairs"], row["trained_on"]) == (2 * 60 + 1, 2 * 100)


def test_only_the_documents_that_two_mined_sets_share_are_divided(run):
    both, own = ([{"id": f"{name}{n}", "text": story(name, n)} for n in range(50)] for name in ("both", "own"))
    train = both + [{"id": f"t{n}", "text": story("t", n)} for n in range(50)]
    mining = {"miners": ["cues"], "filters": []}
    results, [fitted] = run({"a": train, "b": both + own}, {"train": "a", "test": "b"}, a=mining, b=mining)
    tested = set(scored(results)[0].column("doc"))
    assert {each["id"] for each in own} < tested and 0 < len(tested) - 50 < 15
    assert sum("boat" in left for left in fitted) == 100 - (len(tested) - 50)


def test_a_revised_copy_of_a_corpus_is_divided_like_the_corpus(run):
    sets = {name: [{"id": n, "text": story("a", n) + end} for n in range(80)] for name, end in (("a", ""), ("b", "\n"))}
    results, _ = run(sets, {"train": "a", "test": "b"}, a={"miners": "cues"}, b={"miners": "cues"})
    assert results.rows[0]["pairs"] + results.rows[0]["trained_on"] == 160


LONG = "the old pump by the north gate failed"


@pytest.mark.parametrize(
    ("trained", "tested", "leaks"),
    [
        (LONG, LONG, True),
        ("The old pump , by the north gate , failed .", LONG, True),
        ("the old pump by the gate failed . . .", "the old pump by the gate failed", False),
        ("因为北门旁边的那台旧水泵昨天夜里坏了", "因为北门旁边的那台旧水泵昨天夜里坏了", True),
        ("结果表明", "结果表明", False),
    ],
)
def test_training_loses_the_pairs_that_share_a_long_span_with_a_test_pair(run, make_pairs, trained, tested, leaks):
    train, test = make_pairs(100), make_pairs(20, seed=1, prefix="t")
    train[0]["left"], test[0]["right"] = trained, tested
    results, [fitted] = run({"a": train, "b": test}, {"train": "a", "test": "b"})
    assert (trained not in fitted) == leaks
    dropped = [stage.dropped for stage in results.funnel if stage.name == "remove leaks"]
    assert dropped == [{"shares a long span with a held-out pair": 1}] * leaks


def test_no_fold_trains_on_a_long_span_that_it_is_tested_on(run, make_pairs):
    records = [r | {"left": f"{LONG} {n % 100}"} for n, r in enumerate(make_pairs(200))]
    results, fitted = run({"a": records}, {"folds": 4})
    for fold, own in enumerate(fitted[:4]):
        assert own.isdisjoint(
            r["left"] for r, n in zip(records, results.outcomes[0].folds[0], strict=True) if n == fold
        )
    [stage] = [stage for stage in results.funnel if stage.name == "remove leaks, over all folds"]
    assert stage.taken == 600 and stage.dropped["shares a long span with a held-out pair"] > 100


def test_documents_that_are_meant_to_be_shared_keep_their_neighbouring_rows(run, make_pairs):
    records = [r | {"left": f"{LONG} {n // 2}"} for n, r in enumerate(make_pairs(200, per_document=4))]
    results, _ = run({"a": records[::2], "b": records[1::2]}, {"train": "a", "test": "b", "shared_documents": True})
    assert results.rows[0]["trained_on"] == 100


def test_an_official_split_loses_nothing_says_so_and_scores_as_train_and_evaluate_do(write, make_pairs):
    train = make_pairs(300, signal=0.3)
    paths = {"a": write("a.jsonl", train), "b": write("b.jsonl", train[:20] + make_pairs(99, signal=0.3, seed=1))}
    evaluation = {"train": "a", "test": "b", "remove_leaks": False}
    results = df.run({"jobs": 1, "data": {n: {"path": path} for n, path in paths.items()}, "evaluation": evaluation})
    assert results.rows[0]["trained_on"] == 300 and "remove_leaks is off" in results.notes[0]
    assert results.rows[0]["accuracy"] == df.evaluate(df.train(paths["a"], jobs=1), paths["b"], jobs=1).accuracy


def test_a_sweep_is_tuned_on_a_part_of_every_training_set(run, make_pairs):
    sets = {"small": make_pairs(10), "large": make_pairs(1000, seed=1, prefix="l")}
    sets["test"] = make_pairs(50, seed=2, prefix="t")
    sweep = {"model.classifier.smoothing": [0.1, 1]}
    results, fitted = run(sets, {"train": ["small", "large"], "test": "test"}, sweep)
    [dev] = scored(results, "dev")
    assert results.dev_rows[0]["test"] == "small + large" and 50 < len(dev) < 150
    assert fitted[0] == fitted[1] - lefts(dev) and len(fitted[1]) == len(lefts(sets["small"] + sets["large"]))


def test_cells_that_train_on_different_sets_are_tuned_on_those_that_all_have(run, make_pairs):
    sets = {"a": make_pairs(), "b": make_pairs(seed=1, prefix="b")}
    results, _ = run(sets, sweep={"evaluation.train": [["a"], ["a", "b"]]})
    assert lefts(scored(results, "dev", 0)[0]) == lefts(scored(results, "dev", 1)[0])


@pytest.mark.parametrize("unrelated", [True, False])
def test_the_ranges_of_stored_pairs_show_whether_equal_ids_name_one_document(run, make_pairs, unrelated):
    def placed(records, start):
        return [
            r | {"ranges": {"left": [[start, start + len(r["left"])]], "right": [[500, 500 + len(r["right"])]]}}
            for r in records
        ]

    train, test = placed(make_pairs(300), 0), placed(make_pairs(50, seed=1), 0 if unrelated else 200)
    _, fitted = run({"a": train, "b": test}, {"train": "a", "test": "b"})
    assert fitted == [lefts(train if unrelated else train[50:])]


def test_an_annotators_failures_are_counted_under_the_set_that_has_them(write, make_pairs):
    class Failing(df.Annotator):
        provides, requires = frozenset({"lemma"}), frozenset({"token"})

        def annotate(self, sentences, layers):
            return [df.Drop("odd") if "zzz" in each.text else {"lemma": each.words} for each in sentences]

    test = make_pairs(50, seed=1, prefix="t")
    test[0]["left"] = "zzz"
    data = {"a": {"path": write("a.jsonl", make_pairs(100))}, "b": {"path": write("b.jsonl", test)}}
    model = {"encoders": ["lemmas"], "classifier": "naive-bayes"}
    registry = df.Registry()
    registry.register("annotator", "failing", Failing)
    tables = {"jobs": 1, "annotators": ["failing"], "data": data, "model": model}
    results = df.run(tables | {"evaluation": {"train": "a", "test": "b"}}, registry=registry)
    assert [(s.data, s.taken, s.kept) for s in results.funnel if s.name.startswith("annotate")] == [("b", 50, 49)]

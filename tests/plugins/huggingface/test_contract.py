from discoframe import testing


def test_the_components_pass_the_contract_kit_with_a_small_encoder(tiny, make_encoder, write):
    model = {"model": str(tiny)}
    # With checkpoints, a second training would only read the first one's result.
    transformer = {"use": "transformer", "epochs": 1, "checkpoint": "none", "precision": "float32", **model}
    pack = write("pack.toml", "".join(f'[[connectives]]\nwords = ["{a}"]\nlabel = "{a}"\n' for a in "ab"))
    masked = {"model": str(make_encoder(head=True)), "precision": "float32"}
    testing.assert_passes(transformer, {"use": "embeddings", **model}, {"use": "label-shift", "epochs": 1, **model})
    testing.assert_passes({"use": "cloze", **masked}, kind="encoder")
    testing.assert_passes({"use": "cloze", "patterns": str(pack), **masked}, kind="classifier")

from discoframe import testing


def test_the_components_pass_the_contract_kit_with_a_small_encoder(tiny):
    model = {"model": str(tiny)}
    # With checkpoints, a second training would only read the first one's result.
    transformer = {"use": "transformer", "epochs": 1, "checkpoint": "none", **model}
    testing.assert_passes(transformer, {"use": "embeddings", **model}, {"use": "label-shift", "epochs": 1, **model})

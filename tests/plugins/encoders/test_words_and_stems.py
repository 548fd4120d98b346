import pytest

import discoframe as df

PAIRS = [("The boats can’t sail, as the wind dropped.", "The boat was stopping")]


@pytest.mark.parametrize(
    ("encoder", "left", "right"),
    [
        ("words", "the boats ca n't sail , as the wind dropped .", "the boat was stopping"),
        ("stems", "the boat ca n't sail , as the wind drop .", "the boat wa stop"),
        (
            "stems:vocabulary=2,punctuation=false",
            "the boat <unk> <unk> <unk> <unk> the <unk> <unk>",
            "the boat <unk> <unk>",
        ),
        ("stems:stop=2", "ca n't sail , as wind drop .", "wa stop"),
        ("stems:stop=english", "boat sail , wind drop .", "boat stop"),
    ],
)
def test_vocabulary_size_and_stop_lists(encoder, left, right):
    [view] = df.encode(PAIRS, encoder)
    assert view[0] == (left.split(), right.split())


def test_a_saved_model_does_not_need_its_stop_file(write, tmp_path, make_pairs):
    path, pairs = write("stop.txt", "MarkCause\nmarkcontrast\n"), make_pairs()
    model = df.train(pairs, encoders={"use": "words", "stop_file": path})
    model.save(tmp_path / "model")
    path.unlink()
    assert "markcause" not in model.encodings[0].vocabulary
    assert df.load(tmp_path / "model").predict(pairs) == model.predict(pairs)

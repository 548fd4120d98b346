import numpy as np
import pytest

from discoframe_plugins.classifiers.ngrams import KeyIndex


@pytest.mark.parametrize("size", [0, 1, 5000])
def test_keys_are_found_where_a_dict_has_them(size):
    keys = np.random.default_rng(0).integers(2**62, size=10_000)
    known = np.sort(keys[:size])
    places = {key: place for place, key in enumerate(known.tolist())}
    assert KeyIndex(known).positions(keys).tolist() == [places.get(key, -1) for key in keys.tolist()]

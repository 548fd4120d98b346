from pathlib import Path

import discoframe as df
from discoframe.testing import assert_passes

REGISTRY = df.Registry([Path(__file__).parent.parent / "src/discoframe_first_last/registry.toml"], installed=False)


def test_it_passes_the_checks():
    assert_passes("first-last", registry=REGISTRY)


def test_the_ends_are_marked_with_their_places():
    [view] = df.encode([("For instance, it froze.", "Why")], "first-last:first=2", registry=REGISTRY)
    assert view[0] == (
        ["first1=for", "first2=instance", "last1=.", "opening=for instance"],
        ["first1=why", "last1=why"],
    )

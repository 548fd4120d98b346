"""The libraries that training and the larger networks need, which the base install lacks."""

from importlib.util import find_spec

import discoframe as df


def require(purpose: str, *modules: str) -> None:
    if missing := [name for name in modules if not find_spec(name)]:
        raise df.DiscoFrameError(f'{purpose} needs {missing[0]}. Run: pip install "discoframe[transformers]"')

"""What one would otherwise write for each feature. A peer's libraries are imported only when it runs.

The whole process is set against our command. The block under `clock` is set against our library's call.
"""

from peers import formats, learning, neural, scoring, text


def named(name):
    return next(getattr(each, name) for each in (formats, learning, neural, scoring, text) if hasattr(each, name))

"""Any column of some pairs, to break their scores down by."""

import numpy as np
from numpy.typing import NDArray

from discoframe.data.pairset import PairSet
from discoframe.errors import DiscoFrameError, suggest

_FIELDS = {name: name for name in ("doc", "label", "type", "direction", "cue", "connective")}
_FIELDS |= {"dir": "direction", "rel_type": "type"}
_EMPTY = "(empty)"


def column_codes(pairs: PairSet, name: str) -> tuple[list[str], NDArray[np.int32]]:
    """The distinct values of a field, or of a column that the reader carried along, and each pair's place in them."""
    rows = [each or {} for each in pairs.column("meta")]
    own = {key.lower(): key for row in rows for key in row}
    if name.lower() in own:
        values = [row.get(own[name.lower()]) for row in rows]
    else:
        values = pairs.column(_FIELDS[name.lower()]) if name.lower() in _FIELDS else []
    texts = ["" if value is None else str(value).strip() for value in values]
    if not any(texts):
        known = [*own.values(), *(field for field in dict.fromkeys(_FIELDS.values()) if any(pairs.codes(field)[0]))]
        raise DiscoFrameError(f'the pairs have nothing in a column "{name}". {suggest(name, known)}')
    places = {text: place for place, text in enumerate(dict.fromkeys(texts))}
    return [text or _EMPTY for text in places], np.array([places[text] for text in texts], np.int32)

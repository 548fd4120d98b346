"""From a classifier's probabilities to its answers."""

import numpy as np
from numpy.typing import NDArray


def best_labels(probabilities: NDArray[np.floating], threshold: float = 0.0) -> NDArray[np.int64]:
    """Each row's likeliest column. For a row of zeros, or one that stays under the threshold, the number of columns."""
    highest = probabilities.max(axis=1)
    abstains = ~probabilities.any(axis=1) | (highest < threshold if threshold else False)
    return np.asarray(np.where(abstains, probabilities.shape[1], probabilities.argmax(axis=1)))

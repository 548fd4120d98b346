import pytest
from attrs import frozen

import discoframe as df


@pytest.fixture
def run(write):
    """Run an experiment on lists of records, and give its results and the left spans that each model was fitted on."""

    def run(sets, evaluation=None, sweep=None, **options):
        fitted = []

        @frozen
        class Watched:
            requires = frozenset({"token"})

            def fit(self, data):
                fitted.append({left for batch in data.batches for left in batch.inputs.column("left")})
                return self

            def restore(self, state):
                return self

            def encode(self, pairs):
                return pairs.symbols("token")

        data = {name: {"path": write(f"{name}.jsonl", rows), **options.get(name, {})} for name, rows in sets.items()}
        model = {"encoders": [Watched()], "classifier": "naive-bayes"}
        tables = {"jobs": 1, "data": data, "model": model, "evaluation": evaluation or {}, "sweep": sweep or {}}
        return df.run(tables), fitted

    return run

import json

import discoframe as df


def test_results_do_not_depend_on_the_number_of_workers(sample):
    texts = [json.loads(line)["text"] for line in sample.read_text().splitlines()]
    documents = [df.Document(str(n), " ".join(texts[n % 30 :]) + " " * 80_000) for n in range(60)]
    one, two = (df.mine(documents, jobs=jobs) for jobs in (1, 2))
    assert len(one) > 3000
    assert list(one.records()) == list(two.records())
    assert one.funnel == two.funnel


def test_the_funnel_accounts_for_everything(sample):
    pairs = df.mine(sample, filters="length:min=4", jobs=1)
    read, cues, distant, length = pairs.funnel
    assert all(stage.taken == stage.kept + stage.dropped.total() for stage in pairs.funnel)
    assert (read.kept, cues.kept + distant.kept, length.kept) == (30, length.taken, len(pairs))
    assert length.dropped.total() > 0

import discoframe as df

SENTENCES = [f"“Sentence {n} stands alone.”" if n % 3 else f"We left {n} because it froze." for n in range(300)]
DOCUMENT = {"id": "d", "sentences": ["A heading", *["It froze; we left."] * 50, *SENTENCES]}


def numbers(pairs):
    return [[int(span.text.split()[1]) for span in (pair.left, pair.right)] for pair in pairs]


def test_pairs_are_distant_bounded_trimmed_and_free_of_cues():
    pairs = df.mine(DOCUMENT, miners="no-relation:every=1,per_document=40,gap=50", jobs=1)
    assert len(pairs) == 40
    assert all(right - left > 50 for left, right in numbers(pairs))
    assert all(pair.left.text.startswith("Sentence") and pair.right.text.endswith("alone") for pair in pairs)
    assert len({n for two in numbers(pairs) for n in two}) == 80


def test_a_documents_pairs_depend_on_the_seed_and_not_on_its_neighbours():
    def draw(documents, seed):
        return numbers(pair for pair in df.mine(documents, miners="no-relation", seed=seed, jobs=1) if pair.doc == "d")

    assert draw([DOCUMENT], 0) == draw([DOCUMENT | {"id": "e"}, DOCUMENT], 0) != draw([DOCUMENT], 1)


def test_a_short_document_gives_none():
    assert not len(df.mine({"sentences": SENTENCES[1:5]}, miners="no-relation", jobs=1))

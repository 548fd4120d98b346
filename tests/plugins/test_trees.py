from hypothesis import given
from hypothesis import strategies as st
from nltk import Tree

from discoframe_plugins.trees import TreeError, escaped, read_trees, unescaped

LEAVES = st.builds(
    lambda tag, word: Tree(tag, [word]), st.sampled_from(["NN", ",", "-LRB-"]), st.text("aé.-", min_size=1)
)
LABELS = st.sampled_from(["S", "NP", "VP"])
TREES = st.recursive(LEAVES, lambda below: st.builds(Tree, LABELS, st.lists(below, min_size=1, max_size=4)))


@given(TREES, st.integers(10, 80))
def test_each_leaf_has_the_constituents_above_it_that_nltk_gives_it(tree, margin):
    tree = Tree("ROOT", [tree])
    [read] = read_trees(tree.pformat(margin))
    assert read.tagged == [(tag, word) for word, tag in tree.pos()]
    assert Tree.fromstring(read.text) == tree
    leaves = read.leaves()
    for leaf, path in zip(leaves, tree.treepositions("leaves"), strict=True):
        above = [tree[path[:depth]] for depth in reversed(range(len(path) - 1))]
        found = [(node.label, [each.word for each in leaves[node.start : node.end]]) for node in leaf.ancestors()]
        assert found == [(node.label(), node.leaves()) for node in above]


@given(st.lists(st.sampled_from(["(", ")", "(S", "(NN a)", "(NN é)", "(-NONE- *)", "b", " ", "\n"]), max_size=8))
def test_any_text_is_refused_or_gives_trees_with_a_node_for_each_leaf(pieces):
    text = "".join(pieces)
    try:
        trees = list(read_trees(text))
    except TreeError as error:
        assert not text[error.offset].isspace()
        return
    for tree in trees:
        leaves = tree.leaves()
        assert [(leaf.label, leaf.word) for leaf in leaves] == tree.tagged
        assert all(list(leaf.ancestors())[-1].end == len(leaves) for leaf in leaves)


def test_function_tags_stay_in_the_text_and_leave_the_labels():
    [tree] = read_trees("(S-TPC=2 (NP-SBJ-1 (-LRB- -LRB-)))")
    [leaf] = tree.leaves()
    assert [node.label for node in (leaf, *leaf.ancestors())] == ["-LRB-", "NP", "S"]
    assert "NP-SBJ-1" in tree.text


def test_an_escaped_word_is_one_leaf():
    [tree] = read_trees(f"(S (NN {escaped('friend(s)')}) (CD {escaped('1 000')}))")
    assert [unescaped(word) for _, word in tree.tagged] == ["friend(s)", "1_000"]

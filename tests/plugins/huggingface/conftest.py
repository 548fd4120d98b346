import string

import pytest

import discoframe as df

MINILM = "sentence-transformers/all-MiniLM-L6-v2"


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    """A cache for each test, so that none finds another's checkpoints or vectors."""
    pytest.importorskip("transformers", reason="the transformers extra is not installed")
    monkeypatch.setenv("DISCOFRAME_CACHE", str(tmp_path / "cache"))
    return df.cache_folder()


@pytest.fixture
def minilm():
    from discoframe_plugins.huggingface.hub import locate

    if not locate(MINILM):
        pytest.skip(f"run: discoframe fetch huggingface:model={MINILM}")
    return MINILM


@pytest.fixture
def roberta():
    from discoframe_plugins.huggingface.hub import FINE_TUNED, locate

    if not locate(FINE_TUNED):
        pytest.skip("run: discoframe fetch huggingface")
    return FINE_TUNED


@pytest.fixture(scope="session")
def make_encoder(tmp_path_factory):
    """Save a real encoder of small layers, with random weights and a vocabulary of letters and a few words."""
    transformers = pytest.importorskip("transformers", reason="the transformers extra is not installed")

    def make(kind="bert", seed=0, layers=1, head=False):
        folder = tmp_path_factory.mktemp(kind)
        words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "markcause", "markcontrast", "head", "dependent"]
        words += [*string.ascii_lowercase, *string.punctuation]
        transformers.BertTokenizer({word: number for number, word in enumerate(words)}).save_pretrained(folder)
        sizes = {"hidden_size": 32, "num_hidden_layers": layers, "num_attention_heads": 2, "intermediate_size": 32}
        ids = {"vocab_size": len(words), "pad_token_id": 0, "bos_token_id": 2, "eos_token_id": 3}
        config = transformers.AutoConfig.for_model(kind, max_position_embeddings=66, **sizes, **ids)
        transformers.set_seed(seed)
        (transformers.AutoModelForMaskedLM if head else transformers.AutoModel).from_config(config).save_pretrained(
            folder
        )
        return folder

    return make


@pytest.fixture(scope="session")
def tiny(make_encoder):
    return make_encoder()

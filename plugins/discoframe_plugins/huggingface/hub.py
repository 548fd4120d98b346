"""Finding a model's files on this machine. Nothing here uses the network."""

import json
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from xxhash import xxh3_128

import discoframe as df

FINE_TUNED = "FacebookAI/roberta-base"
"""The default encoder of whatever fine-tunes one."""

MODEL_HELP = "A name on the Hugging Face Hub, with @REVISION if you like, or a folder."

CONFIG = "config.json"
_SENTENCEPIECE = ("spm.model", "spiece.model", "sentencepiece.bpe.model", "sentencepiece.model", "tokenizer.model")
_VOCABULARIES = ("tokenizer.json", "vocab.txt", "vocab.json", *_SENTENCEPIECE)
_MERGES = ("merges.txt", "bpe.codes")
_TOKENIZER = (*_VOCABULARIES, *_MERGES, "tokenizer_config.json", "special_tokens_map.json", "added_tokens.json")


def needed(names: Iterable[str]) -> tuple[list[str], list[str]]:
    """Of a repository's files, the config and tokenizer, and one form of the weights: safetensors if it has them."""
    names = sorted(name for name in names if "/" not in name)
    safe = [name for name in names if name.startswith(("model.safetensors", "model-")) and ".safetensors" in name]
    older = [name for name in names if name.startswith(("pytorch_model.bin", "pytorch_model-")) and ".bin" in name]
    return [name for name in names if name in (CONFIG, *_TOKENIZER)], safe or older


def repository(model: str) -> tuple[str, str | None]:
    name, _, revision = model.partition("@")
    return name, revision or None


def locate(model: str) -> Path | None:
    """The folder that holds all of a model, or None if it has yet to be fetched."""
    from huggingface_hub import try_to_load_from_cache
    from huggingface_hub.utils import validate_repo_id

    if model and (folder := Path(model).expanduser()).is_dir():
        if lacking := _lacking(folder):
            raise df.DiscoFrameError(
                f"{folder} has no {lacking}. Save the model and its tokenizer with save_pretrained."
            )
        return folder
    name, revision = repository(model)
    try:
        validate_repo_id(name)
    except ValueError as error:
        raise df.DiscoFrameError(f'"{model}" is neither a folder nor a name such as {FINE_TUNED}.') from error
    config = try_to_load_from_cache(name, CONFIG, revision=revision)
    return Path(config).parent if isinstance(config, str) and not _lacking(Path(config).parent) else None


def find(model: str) -> Path:
    if not (folder := locate(model)):
        raise df.DiscoFrameError(
            f'the model "{model}" is not on this machine. Run: discoframe fetch huggingface:model={model}'
        )
    return folder


def is_sentencepiece_only(folder: Path) -> bool:
    return not (folder / "tokenizer.json").exists() and any((folder / name).exists() for name in _SENTENCEPIECE)


def version(model: str) -> str:
    """What changes when the model's files do, and names no path. A snapshot of the Hub is named by its commit."""
    if not (folder := locate(model)):
        return "absent"
    return fingerprint(folder) if Path(model).expanduser().is_dir() else folder.name


def fingerprint(folder: Path) -> str:
    """A hash of the contents of a model's files."""
    small, weights = needed(file.name for file in folder.iterdir())
    files = [folder / name for name in (*small, *weights)]
    return _hashed(tuple([(file, file.stat().st_mtime_ns) for file in files]))


@cache
def _hashed(files: tuple[tuple[Path, int], ...]) -> str:
    digest = xxh3_128()
    for file, _ in files:
        with file.open("rb") as stream:
            while block := stream.read(2**20):
                digest.update(block)
    return digest.hexdigest()


def _lacking(folder: Path) -> str | None:
    small, weights = needed(file.name for file in folder.iterdir() if file.is_file())
    if CONFIG not in small:
        return CONFIG
    # Given no vocabulary, transformers builds a tokenizer for which every word is unknown.
    if not set(small) & set(_VOCABULARIES):
        return "tokenizer"
    for index in [name for name in weights if name.endswith(".index.json")]:
        if absent := set(json.loads((folder / index).read_bytes())["weight_map"].values()) - set(weights):
            return str(min(absent))
    return None if any("-" not in name for name in weights) else "weights"

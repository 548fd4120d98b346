"""A pretrained encoder with its tokenizer: loading it, running it, and turning it into plain values and back."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property
from itertools import takewhile
from pathlib import Path
from typing import Any, Literal, Self

import numpy as np
import torch
import transformers
from attrs import frozen
from numpy.typing import NDArray
from transformers.models.auto import modeling_auto

import discoframe as df
from discoframe_plugins.huggingface.gaps import GapWriter
from discoframe_plugins.huggingface.hardware import seeded
from discoframe_plugins.huggingface.hub import CONFIG, FINE_TUNED, is_sentencepiece_only
from discoframe_plugins.huggingface.sequences import Sequencer, Tokens, lengths_of, sorted_batches

_WEIGHT = "encoder."
_CPU_BATCH_TOKENS = {False: 512, True: 1024}
"""In float32 and in bfloat16. A batch should stay in the processor's cache."""
_GPU_BATCH_TOKENS = 16384
_NOT_MASKED = "it has no head that fills in a masked word. Choose a masked language model, such as " + FINE_TUNED + "."

Pooling = Literal["mean", "first", "mask"]


@frozen(eq=False, slots=False)
class Backbone:
    network: torch.nn.Module
    sequencer: Sequencer
    device: torch.device
    mask: int | None = None
    """The token that hides a word, if the tokenizer has one."""
    language_model: torch.nn.Module | None = None
    """The network with its head for masked words, if that was asked for."""

    @classmethod
    def load(cls, folder: Path, device: torch.device, *, with_head: bool = False) -> Self:
        local = {"local_files_only": True, "trust_remote_code": False}
        with df.located(str(folder)), _quiet(), seeded([0]):
            try:
                config = _config(json.loads((folder / CONFIG).read_bytes()))
                _check_converter(folder)
                tokenizer = transformers.AutoTokenizer.from_pretrained(folder, config=config, **local)
                if with_head and config.model_type not in modeling_auto.MODEL_FOR_MASKED_LM_MAPPING_NAMES:
                    raise df.DiscoFrameError(_NOT_MASKED)
                auto = transformers.AutoModelForMaskedLM if with_head else transformers.AutoModel
                network, report = auto.from_pretrained(
                    folder, config=config, output_loading_info=True, weights_only=True, **local, **_build(device)
                )
            except df.DiscoFrameError:
                raise
            except Exception as error:  # each library under transformers has errors of its own
                raise df.DiscoFrameError(f"the model cannot be loaded: {error}. Fetch or save it again.") from error
            if missing := sorted(name for name in report["missing_keys"] if not name.startswith("pooler.")):
                if with_head and not any(name.startswith(network.base_model_prefix + ".") for name in missing):
                    raise df.DiscoFrameError(_NOT_MASKED)
                raise df.DiscoFrameError(f"the weights lack {missing[0]}. Fetch or save the model again.")
            if not hasattr(tokenizer, "backend_tokenizer"):
                raise df.DiscoFrameError(
                    "the tokenizer is Python code, which a model cannot save. Choose another model."
                )
        network, sequencer = network.to(device).eval(), Sequencer(tokenizer.backend_tokenizer.to_str())
        return cls(network.base_model, sequencer, device, tokenizer.mask_token_id, network if with_head else None)

    @classmethod
    def restore(cls, state: df.State, device: torch.device) -> Self:
        """A copy of what `export` gave. It reads no file."""
        with _quiet(), seeded([0]):
            config = _config(state["config"])
            network = transformers.AutoModel.from_config(config, trust_remote_code=False, **_build(device))
        weights = {key.removeprefix(_WEIGHT): value for key, value in state.items() if key.startswith(_WEIGHT)}
        network.load_state_dict({name: torch.tensor(value) for name, value in weights.items()})
        return cls(network.to(device).eval(), Sequencer(state["tokenizer"]), device, state.get("mask"))

    def export(self) -> dict[str, Any]:
        weights = {_WEIGHT + name: value.cpu().numpy() for name, value in self.network.state_dict().items()}
        config = json.loads(self.network.config.to_json_string(use_diff=False))
        return {"config": _inert(config), "tokenizer": self.sequencer.description, "mask": self.mask, **weights}

    @property
    def width(self) -> int:
        return int(self.network.config.hidden_size)

    @cached_property
    def layers(self) -> torch.nn.ModuleList:
        """It is empty if the layers share their weights."""
        lists = (each for each in self.network.modules() if isinstance(each, torch.nn.ModuleList))
        return next(
            (each for each in lists if len(each) == self.network.config.num_hidden_layers), torch.nn.ModuleList()
        )

    def layers_from(self, fixed: int) -> torch.nn.ModuleList:
        """The layers to train, when so many of the lowest are fixed."""
        if fixed >= len(self.layers):
            raise df.DiscoFrameError(
                f"fixed_layers is {fixed}, and the encoder has {len(self.layers)} layers of their own weights. "
                "Leave at least one to train."
            )
        return self.layers[fixed:]

    def fix(self, layers: int) -> None:
        """Keep training from the embeddings and the lowest `layers`, so that no gradient need go through them."""
        first = next(self.layers_from(layers).parameters())
        for parameter in takewhile(lambda each: each is not first, self.network.parameters()):
            parameter.requires_grad_(False)

    def tokenise(self, sides: Sequence[Sequence[str]], length: int) -> list[Tokens]:
        return self.sequencer(sides, self._at_most(length))

    def gap_writer(self, template: str, length: int) -> GapWriter:
        if self.mask is None:
            raise df.DiscoFrameError(f"the tokenizer has no mask token. Choose a model such as {FINE_TUNED}.")
        return GapWriter(self.sequencer, self.mask, template, self._at_most(length))

    def inputs(self, sequences: Sequence[Tokens]) -> dict[str, torch.Tensor]:
        """One batch, padded."""
        config, lengths = self.network.config, lengths_of(sequences)
        present = np.arange(max(1, lengths.max())) < lengths[:, None]
        ids = np.full(present.shape, getattr(config, "pad_token_id", None) or 0, np.int64)
        ids[present] = np.concatenate([each.ids for each in sequences])
        arrays = {"input_ids": ids, "attention_mask": present.astype(np.int64)}
        if getattr(config, "type_vocab_size", 0) > 1:
            arrays["token_type_ids"] = np.zeros_like(ids)
            arrays["token_type_ids"][present] = np.concatenate([each.segments for each in sequences])
        return {name: torch.from_numpy(array).to(self.device) for name, array in arrays.items()}

    def pooled(self, sequences: Sequence[Tokens], bfloat16: bool, pooling: Pooling = "mean") -> torch.Tensor:
        """A float32 vector for each sequence of one batch."""
        inputs = self.inputs(sequences)
        with torch.autocast(self.device.type, torch.bfloat16, enabled=bfloat16):
            states = self.network(**inputs)[0].float()
        if pooling == "first":
            return states[:, 0]
        present = (inputs["input_ids"] == self.mask if pooling == "mask" else inputs["attention_mask"]).float()
        return (states * present[..., None]).sum(1) / present.sum(1, keepdim=True).clamp(min=1)

    def vectors(self, sequences: Sequence[Tokens], bfloat16: bool, pooling: Pooling = "mean") -> NDArray[np.float32]:
        """`pooled` for any number of sequences."""
        return self.in_batches(
            sequences, self.width, bfloat16, lambda rows: self.pooled([sequences[n] for n in rows], bfloat16, pooling)
        )

    def in_batches(
        self, sequences: Sequence[Tokens], width: int, bfloat16: bool, run: Callable[[list[int]], torch.Tensor]
    ) -> NDArray[np.float32]:
        """A row for each sequence, from `run` on the positions of each batch. Nothing is kept for training."""
        results = np.empty((len(sequences), width), np.float32)
        tokens = _CPU_BATCH_TOKENS[bfloat16] if self.device.type == "cpu" else _GPU_BATCH_TOKENS
        # Inside one autocast, the weights are cast once for all batches.
        with torch.no_grad(), torch.autocast(self.device.type, torch.bfloat16, enabled=bfloat16):
            for rows in sorted_batches(lengths_of(sequences), tokens):
                results[rows] = run(rows.tolist()).float().cpu().numpy()
        return results

    def _at_most(self, length: int) -> int:
        # RoBERTa's family starts its positions at 2.
        positions = getattr(self.network.config, "max_position_embeddings", 0) - 2
        return min(length, positions) if positions > 0 else length


def _check_converter(folder: Path) -> None:
    """Without these libraries, transformers takes a SentencePiece file for another format and advises on that one."""
    installed = transformers.utils.is_sentencepiece_available() and transformers.utils.is_protobuf_available()
    if not installed and is_sentencepiece_only(folder):
        raise df.DiscoFrameError(
            "its tokenizer is a SentencePiece model, which needs sentencepiece and protobuf. "
            'Run: pip install "discoframe[transformers]"'
        )


def _config(values: Mapping[str, Any]) -> transformers.PreTrainedConfig:
    kind = values.get("model_type")
    reads_text = (
        kind in modeling_auto.MODEL_FOR_MASKED_LM_MAPPING_NAMES
        or kind in modeling_auto.MODEL_FOR_SEQUENCE_CLASSIFICATION_MAPPING_NAMES
    )
    if not reads_text or (config := transformers.AutoConfig.for_model(**_inert(values))).is_encoder_decoder:
        raise df.DiscoFrameError(
            f'"{kind}" is not one of the text encoders that transformers has, and a model\'s own code is never run. '
            "Choose an encoder such as BERT or RoBERTa."
        )
    return config


def _inert(config: Mapping[str, Any]) -> dict[str, Any]:
    """A config without the keys by which it can name code to download, or a path on the machine that saved it."""
    return {
        key: _inert(value) if isinstance(value, dict) else value
        for key, value in config.items()
        if not key.startswith("_") and not key.endswith("_implementation")
        if key not in ("auto_map", "quantization_config")
    }


def _build(device: torch.device) -> dict[str, Any]:
    # On the CPU, plain attention is the quicker at the lengths that spans have.
    return {"dtype": torch.float32, "attn_implementation": "eager" if device.type == "cpu" else None}


@contextmanager
def _quiet() -> Iterator[None]:
    """Loading would draw a progress bar, and list the pretraining head as unused."""
    logging = transformers.logging
    level, hook = logging.get_verbosity(), logging.set_tqdm_hook(lambda _, args, options: logging.EmptyTqdm(*args))
    logging.set_verbosity_error()
    try:
        yield
    finally:
        logging.set_verbosity(level)
        logging.set_tqdm_hook(hook)

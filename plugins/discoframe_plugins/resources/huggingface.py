"""Encoders from the Hugging Face Hub, through its own client."""

from pathlib import Path

from attrs import frozen

import discoframe as df
from discoframe_plugins.huggingface import hub


@frozen(kw_only=True)
class HuggingFaceModel(df.Resource):
    """The config, the tokenizer and one form of the weights; never code. They go to the Hub's own cache."""

    model: str = df.option(hub.FINE_TUNED, "A name on the Hugging Face Hub, with @REVISION if you like.")
    mirror: str | None = df.option(None, "Another server with the Hub's interface. By default, that of HF_ENDPOINT.")

    def location(self) -> Path | None:
        return hub.locate(self.model)

    def fetch(self) -> Path:
        if not self.location():
            self._download()
        if not (location := self.location()):
            raise df.DiscoFrameError(f'"{self.model}" lacks a config, a tokenizer or PyTorch weights. Choose another.')
        return location

    def _download(self) -> None:
        from huggingface_hub import HfApi
        from huggingface_hub.utils import tqdm

        class Unseen(tqdm):  # type: ignore[misc]
            def __init__(self, *args: object, **options: object) -> None:
                super().__init__(*args, **options | {"disable": True})

        api, (name, revision) = HfApi(self.mirror), hub.repository(self.model)
        try:
            small, weights = hub.needed(api.list_repo_files(name, revision=revision))
            # Weights come last, so that a fetch that was cut short is never taken for a whole one.
            for file in (*small, *weights):
                api.hf_hub_download(name, file, revision=revision, tqdm_class=Unseen)
        except Exception as error:  # the client's errors and its transport's have no other base in common
            why = " ".join(str(error).split())
            raise df.DiscoFrameError(
                f'cannot fetch "{self.model}": {why.rstrip(".")}. Check the name and the network, and fetch again.'
            ) from error

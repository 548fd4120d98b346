"""Stanza's models, through its own downloader."""

from pathlib import Path
from typing import Any

from attrs import frozen

import discoframe as df
from discoframe_plugins import stanza_catalogue as catalogue
from discoframe_plugins.annotators.stanza import import_stanza, models_folder
from discoframe_plugins.resources.drafts import drafts
from discoframe_plugins.resources.huggingface import HuggingFaceModel

_PROCESSORS = ("tokenize", "pos", "lemma", "constituency")

_Needed = tuple[str, list[list[str]]]
"""The language's code, and the processor and name of each model, with those that they depend on."""


@frozen(kw_only=True)
class StanzaModels(df.Resource):
    """Only what the `stanza` annotator loads: the tokeniser, tagger, lemmatiser and any constituency parser.

    A package such as `default_accurate` is built on an encoder, which goes to the Hugging Face cache.
    """

    language: str = df.option("en", "Stanza's code or name for the language.")
    package: str = df.option("default", "Stanza's package of models.")
    models: str | None = df.option(None, "The folder for the models, if not Stanza's own.")
    mirror: str | None = df.option(None, "A server of resources_VERSION.json and LANGUAGE/PROCESSOR/MODEL.pt.")

    def location(self) -> Path | None:
        if not (present := self._present()):
            return None
        code, models = present
        return self._folder / code if all(encoder.location() for encoder in _encoders(code, models)) else None

    def fetch(self) -> Path:
        code, models = self._present() or self._fetch_models()
        for encoder in _encoders(code, models):
            encoder.fetch()
        return self._folder / code

    def _present(self) -> _Needed | None:
        """What is needed, if Stanza's folder has it all."""
        try:
            code, models = self._needed(_common().load_resources_json(str(self._folder)))
        except (OSError, ValueError, df.DiscoFrameError):
            return None
        whole = all((self._folder / code / processor / f"{name}.pt").is_file() for processor, name in models)
        return (code, models) if whole else None

    def _fetch_models(self) -> _Needed:
        """Stanza leaves a file with a wrong checksum in place, so nothing is moved in until all has arrived."""
        with drafts(self._folder) as draft:
            try:
                needed = self._download(str(draft))
            except (OSError, ValueError) as error:
                raise df.DiscoFrameError(
                    f'cannot fetch Stanza\'s models for "{self.language}": {error}. Nothing was changed; fetch again.'
                ) from error
            for file in [*draft.glob("*/*/*.pt"), draft / "resources.json"]:
                target = self._folder / file.relative_to(draft)
                target.parent.mkdir(parents=True, exist_ok=True)
                file.replace(target)
        return needed

    @property
    def _folder(self) -> Path:
        return models_folder(self.models)

    def _download(self, folder: str) -> _Needed:
        """`stanza.download` takes either every processor, or a list that fails where the language lacks one."""
        common, mirror = _common(), (self.mirror or "").rstrip("/")
        with common.logging_level_context(None, verbose=False):
            common.download_resources_json(folder, mirror or common.DEFAULT_RESOURCES_URL)
            listed = common.load_resources_json(folder)
            code, models = self._needed(listed)
            url = mirror + "/{lang}/{filename}" if mirror else common.DEFAULT_MODEL_URL
            common.download_models(models, listed, code, folder, model_url=url)
        return code, models

    def _needed(self, listed: dict[str, Any]) -> _Needed:
        common, language = _common(), self.language.lower()
        if not isinstance(listed.get(language), dict):
            raise df.DiscoFrameError(f'Stanza has no language "{self.language}". {df.suggest(language, listed)}')
        code = listed[language].get("alias", language)
        catalogue.check_language(listed[code], self.language)
        with common.logging_level_context(None, verbose=False):
            chosen = common.maintain_processor_list(listed, code, None, dict.fromkeys(_PROCESSORS, self.package))
        models = common.flatten_processor_list(common.add_dependencies(listed, code, chosen))
        files = [[kind, name] for kind, name in models if "md5" in listed[code].get(kind, {}).get(name, {})]
        if not files:
            advice = df.suggest(self.package, listed[code]["packages"])
            raise df.DiscoFrameError(f'Stanza has no package "{self.package}" for "{self.language}". {advice}')
        return code, files


def _encoders(code: str, models: list[list[str]]) -> list[HuggingFaceModel]:
    return [HuggingFaceModel(model=name) for name in catalogue.encoders(code, [name for _, name in models])]


def _common() -> Any:
    return import_stanza().resources.common

site_name: DiscoFrame
theme:
  name: material
  font: false
  features: [content.code.copy, navigation.sections]
exclude_docs: generate.py
markdown_extensions: [tables, pymdownx.highlight, pymdownx.superfences]
validation:
  omitted_files: warn
  anchors: warn
nav:
  - index.md
  - Using it: [analyze.md, documents.md, parser.md, experiments.md, results.md, disrpt.md, mining.md, formats.md, rst.md, resources.md, scale.md, embedding.md]
  - Methods: [topics.md, syntax.md, lexical.md, boosting.md, linear.md, transformers.md, cloze.md, llm.md, beyond.md]
  - Figures: [blair-goldensohn-2007.md, sporleder-2008.md, speed.md]
  - Extending it: [plugin-tutorial.md, plugins.md, architecture.md]
  - Reference: [commands.md, config.md, components.md, hooks.md, api.md]

"""Finding and opening inputs, safe writing, and the folders of models and runs."""

"""Hooks, the kinds of component, manifests, options and the Registry."""

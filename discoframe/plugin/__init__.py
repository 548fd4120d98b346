"""Hooks, the protocol of each kind of component, manifests and the Registry."""

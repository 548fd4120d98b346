"""Workers, the cache and its keys. Stages reach them through `Runtime.map` and `Runtime.cached_map`."""

"""Workers, the cache and its keys. A stage reaches them through `Workers.map` and `cached_map`."""

"""The built-in components. They use only what `discoframe` exports, as any plugin does."""

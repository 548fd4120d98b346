"""The calls that `discoframe` exports. The commands are thin shells around them."""

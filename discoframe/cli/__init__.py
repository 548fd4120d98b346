"""The commands: a file each, and no logic. Heavy modules are imported only when a command runs."""

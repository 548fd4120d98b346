"""Behavioural checks for every kind of component. They run on samples that ship with DiscoFrame."""

from discoframe.testing.report import Outcome, Report
from discoframe.testing.running import assert_passes, check

__all__ = ["Outcome", "Report", "assert_passes", "check"]

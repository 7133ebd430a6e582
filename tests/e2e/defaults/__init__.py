# SPDX-License-Identifier: GPL-2.0-only
"""The parts of test_defaults.py: see docs/contributing/testing.md."""

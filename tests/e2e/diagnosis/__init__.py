# SPDX-License-Identifier: GPL-2.0-only
"""The parts of test_diagnose_scenarios.py. They know the model, and none of diagnose's rules."""

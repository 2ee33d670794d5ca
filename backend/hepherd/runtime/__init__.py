"""Starts the C++ runtime and reads what it says."""

"""Multicore particle-physics event jobs."""

__version__ = "0.1.0"

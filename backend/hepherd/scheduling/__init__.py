"""Decides what runs where: a snapshot in, decisions out. No I/O and no clock."""

"""The tables in PostgreSQL, and the queries on them.

A transaction locks nodes (by name) before jobs (by serial), so two never wait on each other.
"""

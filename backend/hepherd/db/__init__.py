"""The tables in PostgreSQL, and the queries on them.

A transaction locks nodes before jobs, so two never wait on each other.
"""

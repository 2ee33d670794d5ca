"""A node: runs the attempts that the API lists for it. It has no access to the database."""

"""The REST API, and the dashboard's files. It keeps no state of its own."""

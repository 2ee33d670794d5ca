"""The job file model, states and errors: no I/O and no clock."""

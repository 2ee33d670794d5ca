"""The control worker: places waiting jobs, and gives up on silent nodes."""

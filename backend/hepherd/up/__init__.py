"""`hepherd up`: the whole service on one machine, from one folder."""

import atexit
import gc

# Collecting while modules load, and again at exit, would be a quarter of a short command's time.
gc.set_threshold(100_000)
atexit.register(gc.freeze)

from hepherd.cli.main import main  # noqa: E402

main()

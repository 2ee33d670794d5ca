import subprocess
import sys

import pytest
import redis

from hepherd.nudges import Nudges

# In a process of its own, as a listener lasts for the life of its process.
LISTENER = """
import sys, threading
from hepherd.nudges import Nudges
woken = threading.Event()
Nudges(input()).listen("node.listening", woken.set)
sys.exit(0 if woken.wait(60) else "no nudge came")
"""


def test_a_nudge_wakes_the_worker_of_its_queue(store_urls):
    Nudges(store_urls[1]).send("node.listening")
    command = [sys.executable, "-c", LISTENER]
    listener = subprocess.run(command, input=store_urls[1], text=True, capture_output=True)
    assert (listener.returncode, listener.stderr) == (0, "")


def test_redis_needs_its_password(store_urls):
    with pytest.raises(redis.AuthenticationError):
        redis.from_url("redis://" + store_urls[1].partition("@")[2]).ping()

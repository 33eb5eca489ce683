"""Ctrl-C in each blocking call of the Python module, while the partner makes no call."""
import os
import signal
import sys
import threading
import time

import intercube
import numpy


def soon(number):
    threading.Timer(0.2, os.kill, (os.getpid(), number)).start()


def interrupted(call, *arguments):
    soon(signal.SIGINT)
    try:
        call(*arguments)
    except KeyboardInterrupt:
        return
    sys.exit(f"{call} was not interrupted")


signal.signal(signal.SIGINT, signal.default_int_handler)
name, other = sys.argv[1:]
with intercube.Program(name, timeout=1000) as me:
    partner = me.connect(other)
    field = partner.interface((4,), float, numpy.s_[:])
    word = numpy.zeros(1)
    if name == "idle":
        partner.receive(word, 0, 1)
        partner.send(word + 1, 0, 2)
        while not os.path.exists("left"):
            time.sleep(0.05)
        sys.exit()
    request = partner.ireceive(word, 0, 2)
    interrupted(request.wait)
    interrupted(partner.receive, numpy.zeros(1), 0, 3)
    interrupted(partner.probe)
    # A handler that raises nothing lets the call go on.
    signal.signal(signal.SIGUSR1, lambda *_: open("handled", "w").close())
    soon(signal.SIGUSR1)
    threading.Timer(0.8, os.kill, (os.getpid(), signal.SIGINT)).start()
    try:
        partner.probe()
    except KeyboardInterrupt:
        assert os.path.exists("handled")
    partner.send(numpy.ones(1), 0, 1)
    assert request.wait().tag == 2 and word[0] == 2
    interrupted(me.connect, "nobody")
    interrupted(field.receive)
    interrupted(partner.barrier)
open("left", "w").close()

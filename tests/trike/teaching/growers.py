"""A stand-in for the growing process, for tests of what surrounds it."""

import queue

from controller.netlist import Connection, Module, Neuron
from evolve.teaching.lesson import Learned
from trike.teaching.messages import Reply


def reversing(netlist):
    """The reply of a lesson whose module makes the robot reverse."""
    name = f"taught-{len(netlist.modules)}"
    neuron = Neuron(id=f"{name}.1", type="sigmoid", parameters={"bias": 5})
    link = Connection(source=neuron.id, target="drive", weight=-10_000)
    taught = netlist.with_module(Module(name=name, neurons=(neuron,), connections=(link,)))
    return Reply(learned=Learned(netlist=taught, moves=1, agreement=1, stages={"walls": (1, 1)}))


class HeldGrowers:
    """Each process answers once `answers` is given a function of the Netlist."""

    def __init__(self, monkeypatch):
        self.requests, self.answers, self.kills = queue.Queue(), queue.Queue(), 0
        monkeypatch.setattr("trike.teaching.classroom.GrowingProcess", lambda: self)

    def ask(self, request):
        self.requests.put(request)
        return self.answers.get(timeout=90)(request.netlist)

    def kill(self):
        self.kills += 1
        self.answers.put(reversing)  # As if it had finished just in time.

"""Where each public name is defined."""

from controller.documents import BadInputError as BadInputError
from controller.netlist import Netlist as Netlist
from evolve.checkpoint import Status as Status
from evolve.custom.networks import Networks as Networks
from evolve.custom.stage import FitnessError as FitnessError
from evolve.custom.stage import Stage as Stage
from evolve.custom.targets import Targets as Targets
from evolve.run import Finished as Finished
from evolve.run import Result as Result
from trike.api.problems import Problem as Problem
from trike.api.problems import Score as Score
from trike.api.problems import Solution as Solution
from trike.api.robots import evaluate as evaluate
from trike.api.robots import evolve as evolve
from trike.api.running import Controller as Controller
from trike.api.running import load as load

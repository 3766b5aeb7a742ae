"""The studies that `trike study` runs."""

from evolve.studies import memory

STUDIES = {"memory": memory.STUDY}

"""The studies that `trike study` runs."""

from evolve.studies import gasnet, memory

STUDIES = {"memory": memory.STUDY, "gasnet": gasnet.STUDY}

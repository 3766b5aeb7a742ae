"""The studies that `trike study` runs."""

from evolve.studies import encodings, gasnet, memory

STUDIES = {"memory": memory.STUDY, "gasnet": gasnet.STUDY, "encodings": encodings.STUDY}

"""One page about a run of evolution, and the parts of which other pages are made."""

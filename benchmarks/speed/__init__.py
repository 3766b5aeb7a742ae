"""trike's speed beside its peers' and its own targets. Linux only; needs the `bench` extra."""

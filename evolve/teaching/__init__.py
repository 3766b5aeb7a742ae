"""Growing a module from what a person showed during a deployment."""

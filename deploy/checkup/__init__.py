"""`trike check`: a person and the runtime find out together how a robot is really wired."""

"""`trike check --calibrate`: a person with a tape measure, and the robot on the arena's floor."""

"""The twin: the robot in MuJoCo. It shares only layouts and the judge with the simulator."""

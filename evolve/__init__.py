"""The genetic algorithm, incremental growth and the problems that they solve."""

"""What to build for a schedule: materials, floor plans, and props to print at true scale."""

"""Why did it do that? A deployment's log, run again and explained."""

"""Find the faults of an existing benchmark, with the same cleaning and matching that a build uses."""

"""Who handed in what and when, what the course makes of that, and gradebooks."""

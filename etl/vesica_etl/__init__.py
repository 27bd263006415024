"""Published files and a lab's own, turned into cohorts."""

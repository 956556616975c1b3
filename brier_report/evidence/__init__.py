"""What a report rests on: its records, their columns and statuses, and the manifest."""

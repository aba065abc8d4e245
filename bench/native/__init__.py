"""The sources that the tables about the host measure."""

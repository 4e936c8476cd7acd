"""The work behind the commands that look after stored data and a running cluster."""

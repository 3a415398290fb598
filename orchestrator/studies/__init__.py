"""Studies choose games, read their results and state a finding. study.py has their base class."""

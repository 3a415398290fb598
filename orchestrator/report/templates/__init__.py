"""The report's and the notebook's HTML, for `pages`."""

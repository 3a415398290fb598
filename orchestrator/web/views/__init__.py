"""The values of each page and panel. `rendering` puts them into the templates."""

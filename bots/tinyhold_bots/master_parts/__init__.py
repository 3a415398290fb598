"""The routines of `master`, which `command.Command` joins. They may change in any release."""

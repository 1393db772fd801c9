"""Where each name of a team is defined and used, and the edits that rename one."""

"""The fog debugger: the truth beside what each player was sent, and why they differ."""

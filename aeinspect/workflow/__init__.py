"""What a user does to an open project. The window and the commands both call this."""

"""How far a queue's observers agree with each other and with themselves."""

"""How a thread ended, which post solved it, and which fixes were tried."""

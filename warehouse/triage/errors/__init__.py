"""Which GPU errors a thread reports, who reports them, and which is the root cause."""

"""Each thing that petbalance can do, as a request and the job that answers it."""

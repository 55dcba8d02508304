"""SQL patches, replayed on a copy in memory of the two world tables that set pet damage."""

"""Files into documents, messages and graphs."""

"""Gene ids, scales, clinical vocabularies and endpoints, in one form."""

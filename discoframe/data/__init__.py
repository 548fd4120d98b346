"""Documents, spans, pairs, relations and views."""

"""Settings, records and table layouts that the other packages share."""

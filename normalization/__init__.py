"""Pure text functions, usable without the pipeline."""

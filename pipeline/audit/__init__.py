"""Find what is wrong with a benchmark that exists, by the stages that build ours."""

"""Regular expressions: their structure, a sampler of patterns, and a safe matcher for replies."""

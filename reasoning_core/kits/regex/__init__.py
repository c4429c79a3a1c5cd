"""Regular expressions: their structure, random classes and words, and a safe matcher for replies."""

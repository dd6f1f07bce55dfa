"""The versions that every result file records."""

VERSION = "0.1.0"
FORMAT_VERSION = 1

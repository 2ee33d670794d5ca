"""The use cases, one transaction each. Nudges go out only after it has committed."""

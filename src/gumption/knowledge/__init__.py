"""Knowledge models: prompts, inference, scoring and annotation."""

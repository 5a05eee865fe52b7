"""A folder for each stage: raw, validate, flatten, triage, load, views, answers. None imports a later one."""

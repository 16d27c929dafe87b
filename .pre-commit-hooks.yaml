- id: cchealth
  name: cchealth
  description: Finds what Claude Code would silently skip in skills, agents, hooks and plugins.
  entry: cchealth check --allow-empty --no-grades
  language: python
  # A change to one file can break another, and so can a deletion, so the whole tree is checked.
  pass_filenames: false
  always_run: true
  stages: [pre-commit]
  minimum_pre_commit_version: "3.2.0"

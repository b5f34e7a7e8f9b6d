- id: carvit
  name: carvit
  description: Fixes ruff findings where guards show that the fix keeps the code's meaning. Contacts no model.
  entry: carvit fix --proposer rules --force-exclude
  language: python
  types_or: [python, pyi, jupyter]
  # A verdict rests on the project's other files, so two runs must not edit them at once.
  require_serial: true
  minimum_pre_commit_version: "2.9.2"

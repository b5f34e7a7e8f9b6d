- id: carvit
  name: carvit
  description: Fixes ruff findings where guards show that the fix keeps the code's meaning. Contacts no model.
  entry: carvit fix --proposer rules --force-exclude --output-format concise
  language: python
  types_or: [python, pyi, jupyter]
  # A verdict rests on the project's other files, so two runs must not edit them at once.
  require_serial: true
  minimum_pre_commit_version: "2.9.2"
- id: carvit-guard
  name: carvit guard
  description: Refuses a commit that breaks Python code or loses a definition. Writes nothing, and contacts no model.
  entry: carvit guard --staged
  language: python
  # A commit that only deletes a file gives a hook no file names.
  pass_filenames: false
  always_run: true
  minimum_pre_commit_version: "2.9.2"

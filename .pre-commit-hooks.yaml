- id: gatedeck-gate
  name: gatedeck gate
  description: Reject a commit that regresses a loop's metric or touches a protected path.
  entry: gatedeck gate
  # Override with your own domain, keeping --message-file last: pre-commit appends the file's name.
  args: [DOMAIN, --message-file]
  language: python
  stages: [commit-msg]
  always_run: true

- id: scant-validate
  name: scant validate
  description: Check brat annotations against the format and SceneML.
  language: python
  entry: scant validate
  # The whole folder is checked, since an edited text breaks a .ann that did not change.
  args: [.]
  pass_filenames: false
  # pre-commit leaves deleted files out of a commit's list, so a filter on names would miss a deleted text.
  always_run: true

- id: tfmatrix
  name: tfmatrix
  description: Run the scenarios that the commit can reach.
  entry: tfmatrix run --changed HEAD
  language: node
  pass_filenames: false
  # Which files matter is for tfmatrix to say, and a deleted one may.
  always_run: true

schemaVersion: v1alpha1
name: build
description: Write a function, then extend it.
steps:
  - id: write
    prompt: Write the function, with a test.
    scorers: [tidy, tested]
  - id: extend
    needs: [write]
    prompt: Add its variant for lists, with a test.
    scorers: [tidy, tested]

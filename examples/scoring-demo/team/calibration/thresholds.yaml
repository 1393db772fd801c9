version: 1
defaults:
  min-accuracy: 0.75

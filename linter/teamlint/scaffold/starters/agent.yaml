name: NAME # the same as the file's name
# A tool reads this to decide when to hand work to the agent.
description: Reviews a change. Use it before a pull request is opened.
instructions: |
  Read the change, and list its faults with the worst first.
  Give the file and the line of each.
# What the agent may call. Without this key, it may call everything.
tools: [Read, Grep, Glob]
# An alias from models/aliases.yaml, or a model's name. The default is the tool's own.
# model: fast
# The AI tools that get the agent. The default is all of them.
# targets: [claude, codex]

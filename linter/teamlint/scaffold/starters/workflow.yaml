schemaVersion: v1alpha1
name: NAME # the same as the file's name
description: Plans a change, and then makes it.

# Whoever starts the workflow gives these.
inputs:
  task: string

steps:
  # A step has one action, such as `prompt`, `command` or `workflow`.
  - id: plan
    prompt: "Plan this change, and edit nothing yet: {{ inputs.task }}"
    output: { plan: string }

  - id: change
    needs: [plan] # every step but the first says what it waits for
    workspace: new # a working copy to edit; without one, a step only reads
    prompt: "Carry out this plan: {{ steps.plan.outputs.plan }}"
    # To have this step judged, list scorers of the team:
    # scorers: [tidy]

# Written for this demo, and model-labelled.
version: 1
cases:
  plain: {label: clean, by: model}
  explained: {label: clean, by: model, note: A comment that says why is no leftover.}
  debug-print: {label: messy, by: model}
  unfinished: {label: messy, by: model, note: The scripted judge has no rule for this.}

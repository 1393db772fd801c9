"""The rules of the workflow language, which several modules report."""

from teamlint.rules.rule import Rule

INVALID_EXPRESSION = Rule("invalid-expression", "fail", "workflows", "An expression does not parse.", refuses=True)
INVALID_TEMPLATE = Rule(
    "invalid-template", "fail", "workflows", "A template does not parse, or suit its place.", refuses=True
)
TEMPLATE_IN_COMMAND = Rule("template-in-command", "fail", "workflows", "A `command` holds a template.", refuses=True)
MISTYPED_TEMPLATE = Rule("mistyped-template", "warn", "workflows", "Text that looks like a template is left as it is.")
UNKNOWN_VALUE = Rule(
    "unknown-value", "fail", "workflows", "An expression reads an input or field that is not there.", refuses=True
)
STEP_OUT_OF_REACH = Rule(
    "step-out-of-reach", "fail", "workflows", "A step is read where it may not have run.", refuses=True
)
UNDECLARED_OUTPUT = Rule(
    "undeclared-output", "fail", "workflows", "A sub-workflow lacks an output that is read.", refuses=True
)
TYPE_MISMATCH = Rule("type-mismatch", "fail", "workflows", "A value is not of the type that its place needs.")
IMPOSSIBLE_COMPARISON = Rule(
    "impossible-comparison", "fail", "workflows", "A value is compared with one that it never has."
)
FALSE_CONDITION = Rule("false-condition", "fail", "workflows", "A step's `if` is always false.", refuses=True)
UNUSED_INPUT = Rule("unused-input", "warn", "workflows", "Nothing reads an input.")

INVALID_TYPE = Rule("invalid-type", "fail", "workflows", "A declared type is not allowed in its place.", refuses=True)
INVALID_END = Rule("invalid-end", "fail", "workflows", "Steps and `ends` do not agree.", refuses=True)
INVALID_LOOP = Rule("invalid-loop", "fail", "workflows", "A `loop`, `break` or `for_each` breaks a rule.", refuses=True)
INVALID_SESSION = Rule(
    "invalid-session", "fail", "workflows", "A step cannot resume the session that it names.", refuses=True
)
INVALID_LIMIT = Rule("invalid-limit", "fail", "workflows", "`on_limit` and a step's limits do not agree.", refuses=True)

INPUT_MISMATCH = Rule("input-mismatch", "fail", "workflows", "Values do not match a workflow's inputs.")
INVALID_CALL = Rule("invalid-call", "fail", "workflows", "A step cannot run the workflow that it names.")
REPEATED_GENERATOR = Rule(
    "repeated-generator", "fail", "workflows", "A step that generates a workflow may run more than once.", refuses=True
)

INVALID_WORKSPACE = Rule("invalid-workspace", "fail", "workflows", "A step cannot run in its workspace.")
INVALID_DELIVERY = Rule("invalid-delivery", "fail", "workflows", "A step has nothing to `deliver`.")
INEFFECTIVE_ROLE = Rule("ineffective-role", "fail", "workflows", "A step's `role` cannot take effect.", refuses=True)
SANDBOX_CONFLICT = Rule("sandbox-conflict", "fail", "workflows", "A step and its sandbox do not agree.")
STEP_ENV_CONFLICT = Rule("step-env-conflict", "fail", "workflows", "A step's `env` sets a secret or required variable.")

WORKFLOW_ALIAS_CLASH = Rule("workflow-alias-clash", "fail", "workflows", "A workflow's `alias` is taken.")
UNSAFE_SCORING_WORKFLOW = Rule(
    "unsafe-scoring-workflow", "fail", "workflows", "teamai's scoring workflows are run or replaced unsafely."
)
SKIPPED_WORKFLOW_FOLDER = Rule("skipped-workflow-folder", "fail", "workflows", "teamai refuses a workflow's folder.")

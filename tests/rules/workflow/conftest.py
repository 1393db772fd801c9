import pytest

from kit import workflow


@pytest.fixture
def flow(lint):
    """Lints `workflows/w.yaml`, made of these steps, among other files."""

    def lint_steps(*steps, top="", files=None):
        return lint({"workflows/w.yaml": workflow("w", *steps, top=top), **(files or {})})

    return lint_steps


@pytest.fixture
def marks(flow):
    """As `flow`, but gives each failure and warning as `level rule: marked text`."""

    def marked(*steps, **others):
        return [f"{found.level} {found.rule}: {found.marked}" for found in flow(*steps, **others).findings]

    return marked

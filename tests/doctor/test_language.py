"""`teamlint doctor` in Chinese."""

from gate.pushing import BROKEN
from kit import TEAM, write


def test_the_findings_and_the_closing_line(machine):
    assert machine.run("doctor", "--lang", "zh").stdout.endswith("本机与仓库合计：未发现问题。\n")
    write(machine.team, {"teamai.yaml": TEAM + "language: zh\n", **BROKEN})
    done = machine.run("doctor")
    assert (done.returncode, "= 建议: " in done.stdout) == (1, True)
    assert done.stdout.endswith("本机与仓库合计：1 个失败。\n")
    assert machine.run("doctor", "--json").stdout == machine.run("doctor", "--json", "--lang", "en").stdout
    assert machine.run("doctor", "--lang", "en").stdout.endswith("together: 1 fail.\n")

"""The text of each kind of file in a team repo."""

from collections.abc import Mapping, Sequence
from textwrap import indent

from benchmarks.teams.writer import Writer

Files = dict[str, str]
Listing = Mapping[str, Mapping[str, Sequence[str]]]  # for each role or project, its namespaces by kind

BASICS = {
    "teamai.yaml": "team: orchard\ndescription: The AI setup of Orchard's engineers.\n"
    "repo: https://git.example.com/orchard/team.git\nprovider: git\n",
    ".teamlint.yaml": "tools: [claude, codex]\n",
}

_MODELS = (("opus", "gpt-5.5"), ("sonnet", "gpt-5.5"), ("haiku", "gpt-5.5-mini"))


def manifest(writer: Writer, key: str, listing: Listing) -> str:
    text = f"version: 1\n{key}:\n"
    for name, namespaces in listing.items():
        text += f"  - id: {name}\n    description: {writer.fill('Looks after each <system> <thing>.')}\n"
        text += "    resources:\n"
        text += "".join(f"      {kind}: [{', '.join(names)}]\n" for kind, names in namespaces.items())
    return text


def aliases(writer: Writer, *names: str) -> str:
    text = "aliases:\n"
    for name in names:
        claude, codex = writer.random.choice(_MODELS)
        text += f"  {name}:\n    claude: {claude}\n    codex: {{ model: {codex}, effort: high }}\n"
    return text


def skill(writer: Writer, name: str, size: int, links: Sequence[str] = ()) -> str:
    extra = writer.random.choice(("", "", "license: MIT\n", "allowed-tools: Read Grep Bash\n"))
    listed = "".join(f"\n- [{writer.heading()}]({link})" for link in links)
    return f"---\nname: {name}\ndescription: {writer.summary()}\n{extra}---\n\n{writer.markdown(size)}{listed}\n"


def scorer(writer: Writer, model: str) -> str:
    scale = writer.random.choice(((("good", 1), ("poor", 0)), (("full", 1), ("partial", 0.5), ("absent", 0))))
    labels = "".join(
        f"  - value: {value}\n    score: {score}\n    description: {writer.fill('The <thing> is <state>.')}\n"
        for value, score in scale
    )
    settings = f"passingScore: 1\nsamplingRate: {writer.random.choice((10, 25, 100))}\nmodel: {model}\n"
    return f"---\nlabels:\n{labels}{settings}---\n{writer.paragraph()}\n\n{writer.paragraph()}\n"


def agent(writer: Writer, name: str, model: str) -> str:
    tools = writer.random.choice(("", "tools: [Read, Grep, Glob]\n", "tools: [Read, Edit, Bash]\n"))
    instructions = indent(writer.markdown(writer.random.randint(400, 1600)), "  ")
    return f"name: {name}\ndescription: {writer.summary()}\nmodel: {model}\n{tools}instructions: |\n{instructions}"


def workflow(
    writer: Writer, name: str, model: str, agents: Sequence[str], scorers: Sequence[str], callees: Sequence[str]
) -> str:
    """A chain of steps that uses some of the agents and scorers, and may end in another workflow."""
    choice = writer.random.choice
    text = f"schemaVersion: v1alpha1\nname: {name}\ndescription: {writer.summary()}\n"
    text += f"inputs:\n  task: string\ndefaults:\n  model: {model}\nsteps:\n"
    previous = ""
    for step in ("plan", "draft", "refine", "review", "report")[: writer.random.randint(2, 5)]:
        subject = f"steps.{previous}.outputs.summary" if previous else "inputs.task"
        text += f"  - id: {step}\n"
        if previous:
            text += f"    needs: [{previous}]\n"
            text += choice(("", f"    if: steps.{previous}.outputs.risk > 2\n")) if step == "report" else ""
        text += choice(("", f"    agent: {choice(agents)}\n", f"    agent: {choice(agents)}\n"))
        text += f"    prompt: |\n      {writer.paragraph()}\n      {{{{ {subject} }}}}\n"
        text += "    output: { summary: string, risk: number }\n"
        text += choice(("", f"    scorers: [{', '.join(writer.random.sample(scorers, 2))}]\n"))
        previous = step
    text += f"  - id: test\n    needs: [{previous}]\n    command: {writer.fill('make test-<system>')}\n"
    if callees and writer.random.random() < 0.4:
        text += f"  - id: follow-up\n    needs: [test]\n    workflow: {choice(callees)}\n"
        text += '    with:\n      task: "{{ inputs.task }}"\n'
    return text

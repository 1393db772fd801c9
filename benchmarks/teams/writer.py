"""Writes varied Markdown and code from a seed."""

import random
import re
import uuid

from benchmarks.teams import phrases

_SLOT = re.compile(r"<(\w+)>")
_WORDS = {slot: words.split() for slot, words in phrases.SLOTS.items()}
_WORDS["SYSTEM"] = [system.upper() for system in _WORDS["system"]]
_WORDS["n"] = [str(number) for number in range(2, 60)]


class Writer:
    def __init__(self, seed: str) -> None:
        self.random = random.Random(seed)
        self.chinese = False
        self._taken: set[str] = set()

    def pick_language(self) -> None:
        self.chinese = self.random.random() < 0.35

    def fill(self, template: str) -> str:
        return _SLOT.sub(self._word, template)

    def _word(self, slot: re.Match[str]) -> str:
        if slot[1] == "uuid":
            return str(uuid.UUID(int=self.random.getrandbits(128), version=4))
        if slot[1] == "sha":
            return self.random.randbytes(20).hex()
        return self.random.choice(_WORDS.get(slot[1], [slot[0]]))

    def name(self, template: str) -> str:
        """A name that this writer has not given before."""
        name = stem = self.fill(template)
        number = 1
        while name in self._taken:
            number += 1
            name = f"{stem}-{number}"
        self._taken.add(name)
        return name

    def summary(self) -> str:
        """One line that is safe as a plain YAML scalar."""
        if self.chinese:
            return self.fill("用于<动作><系统>的<对象>，适合<对象><状态>或<人>提出要求的场景。")
        return self.fill("Use when the <person> wants to <verb> a <system> <thing>, or a <thing> is <state>.")

    def sentences(self, fewest: int, most: int) -> list[str]:
        templates = phrases.CHINESE if self.chinese else phrases.ENGLISH
        return [self.fill(each) for each in self.random.sample(templates, self.random.randint(fewest, most))]

    def paragraph(self) -> str:
        return ("" if self.chinese else " ").join(self.sentences(2, 5))

    def heading(self) -> str:
        return self.fill(self.random.choice(phrases.CHINESE_HEADINGS if self.chinese else phrases.ENGLISH_HEADINGS))

    def markdown(self, size: int) -> str:
        """Sections that come to about `size` bytes."""
        kinds = (self.paragraph, self._bullets, self._numbered, self._code_block, self._table)
        blocks = [f"# {self.heading()}", self.paragraph()]
        written = sum(len(block.encode()) + 2 for block in blocks)
        while written < size:
            block = self.random.choices(kinds, weights=(8, 3, 2, 4, 1))[0]()
            blocks.append(f"## {self.heading()}\n\n{block}" if self.random.random() < 0.35 else block)
            written += len(blocks[-1].encode()) + 2
        return "\n\n".join(blocks) + "\n"

    def code(self, templates: list[str], size: int) -> str:
        text = ""
        while len(text) < size:
            text += f"\n\n{self.fill(self.random.choice(templates))}\n"
        return text

    def _bullets(self) -> str:
        return "\n".join(f"- {sentence}" for sentence in self.sentences(3, 6))

    def _numbered(self) -> str:
        return "\n".join(f"{number}. {sentence}" for number, sentence in enumerate(self.sentences(3, 6), 1))

    def _code_block(self) -> str:
        language = self.random.choices(list(phrases.SNIPPETS), weights=(3, 5, 1, 1, 2))[0]
        return f"```{language}\n{self.fill(self.random.choice(phrases.SNIPPETS[language]))}\n```"

    def _table(self) -> str:
        head = "| 字段 | 默认值 | 说明 |" if self.chinese else "| Field | Default | Notes |"
        rows = [self.fill(f"| `<thing>_<unit>` | <n> | {sentence} |") for sentence in self.sentences(2, 5)]
        return "\n".join([head, "|---|---|---|", *rows])

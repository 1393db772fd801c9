"""Who makes a model. A judge tends to favour work from its own family."""

import re

_NAMES = {
    "anthropic": r"claude|opus|opusplan|sonnet|haiku|fable",
    "openai": r"gpt|chatgpt|codex|o[1345](?![0-9])",
    "google": r"gemini|gemma",
    "deepseek": r"deepseek",
    "alibaba": r"qwen|qwq",
    "zhipu": r"glm|chatglm",
    "moonshot": r"kimi",
    "tencent": r"hunyuan",
    "bytedance": r"doubao",
    "minimax": r"minimax",
    "xai": r"grok",
    "meta": r"llama|codellama",
    "mistral": r"mistral|mixtral|codestral|devstral|magistral",
}
# The other tools serve models of many makers.
_TOOLS = {
    **dict.fromkeys(("claude", "claude-internal", "tclaude"), "anthropic"),
    **dict.fromkeys(("codex", "codex-internal", "tcodex"), "openai"),
}


def model_family(model: str | None, tool: str | None) -> str | None:
    """The maker, from the model's name or else from the tool's id. None if unknown, which matches no other."""
    # What stands before the last `/` is a provider, which may serve anyone's models.
    name = (model or "").lower().rpartition("/")[2]
    makers = "|".join(f"(?P<{maker}>{names})" for maker, names in _NAMES.items())
    found = re.search(rf"(?<![a-z0-9])(?:{makers})(?![a-z])", name) if name else None
    return found.lastgroup if found else _TOOLS.get(tool or "")

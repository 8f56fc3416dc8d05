#!/usr/bin/env python3
"""Writes prices.json from LiteLLM's list of prices.

Usage: regenerate.py model_prices_and_context_window.json DATE
"""

import json
import re
import sys
from pathlib import Path
from typing import Any

# Where two of these name one model, the earlier stands. The makers' own lists drop a model when it
# is retired, and old logs still name it, so Bedrock's and Vertex's come last.
PROVIDERS = [
    "anthropic", "openai", "gemini", "deepseek", "mistral", "xai", "moonshot", "zai", "minimax",
    "dashscope", "bedrock_converse", "bedrock", "vertex_ai-anthropic_models",
    "vertex_ai-language-models",
]
RATES = {
    "input": "input_cost_per_token",
    "output": "output_cost_per_token",
    "cacheRead": "cache_read_input_token_cost",
    "cacheWrite": "cache_creation_input_token_cost",
    "cacheWriteHour": "cache_creation_input_token_cost_above_1hr",
}
LONG = re.compile(r"input_cost_per_token(_above_(\d+)k_tokens)")


def rates(entry: dict[str, Any], suffix: str = "") -> dict[str, Any]:
    """In dollars for a million tokens."""
    costs = {name: entry.get(key + suffix) for name, key in RATES.items()}
    return {name: round(cost * 1e6, 6) for name, cost in costs.items() if cost is not None}


def price(entry: dict[str, Any]) -> dict[str, Any]:
    result = rates(entry)
    for match in filter(None, map(LONG.fullmatch, entry)):
        result["long"] = {"above": 1000 * int(match[2]), "price": result | rates(entry, match[1])}
        break
    if fast := entry.get("provider_specific_entry", {}).get("fast"):
        result["fast"] = fast
    return result


def is_wanted(name: str, entry: dict[str, Any], provider: str) -> bool:
    is_regional = provider.startswith("bedrock") and not name.startswith("anthropic.")
    return (
        entry.get("litellm_provider") == provider
        and entry.get("mode") in ("chat", "responses")
        # A price of nothing stands for a preview or a subscription, and neither is free.
        and all(entry.get(RATES[side]) for side in ("input", "output"))
        and not (is_regional or name.startswith("ft:"))
    )


def main(source: str, date: str) -> None:
    entries = json.loads(Path(source).read_text(encoding="utf-8"))
    lines = [
        json.dumps([name, price(entry)], separators=(",", ":"))
        for provider in PROVIDERS
        for name, entry in sorted(entries.items())
        if is_wanted(name, entry, provider)
    ]
    table = f'{{"date":{json.dumps(date)},"models":[\n' + ",\n".join(lines) + "\n]}\n"
    Path(__file__).with_name("prices.json").write_text(table, encoding="utf-8")


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(sys.argv[1], sys.argv[2])

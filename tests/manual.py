"""The examples in docs/, for the tests that run them."""

import re
from pathlib import Path


def examples(page, language):
    text = (Path(__file__).parents[1] / "docs" / page).read_text()
    found = re.findall(rf"^```{language}\n(.*?)^```", text, re.MULTILINE | re.DOTALL)
    assert found, f"{page} has no {language} example"
    return found

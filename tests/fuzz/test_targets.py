"""The fuzz targets on their seeds, so that they keep up with the parsers. This needs no atheris."""

import pytest

from fuzz import targets
from fuzz.seeds import SEEDS


@pytest.mark.parametrize("name", SEEDS)
def test_seeds(name):
    for text in SEEDS[name]:
        getattr(targets, name)(text)

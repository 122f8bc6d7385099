import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared_data():
    folder = os.environ.get("SENSE_TAGGER_TEST_DATA")
    if not folder:
        pytest.skip("set SENSE_TAGGER_TEST_DATA to the folder of evaluation data")
    return Path(folder).resolve()

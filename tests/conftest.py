from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from deskit.language.native import changeover

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture
def shared():
    """Other people's files, which are kept beside the checkout and not in it."""
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not folder.is_dir():
        pytest.skip("there is no shared/ folder beside the checkout")
    return folder


@pytest.fixture(autouse=True)
def no_earlier_runs():
    """Runs add up towards compiling, which would make a test's back end depend on the tests before it."""
    changeover._histories.clear()

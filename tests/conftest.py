import pytest
from hypothesis import HealthCheck, settings
from support.studies import write_study

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=25, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture
def study(tmp_path):
    return lambda *given, **keys: write_study(tmp_path, *given, **keys)

import pytest

from roboscout.service.recordings.notices import held_notices


@pytest.fixture
def notices():
    """The warnings of the readers, as (message, details)."""
    with held_notices() as held:
        yield held

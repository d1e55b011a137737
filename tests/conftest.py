import pytest

from segassess_common import metrics

SLOWEST_FILES = {"test_cwl.py", "test_docs.py", "test_manifests.py", "test_viewer.py"}


def pytest_collection_modifyitems(items):
    """A worker takes a whole file, so a slow one that started last would keep the others waiting."""
    items.sort(key=lambda item: item.path.name not in SLOWEST_FILES)


@pytest.fixture
def declare(monkeypatch):
    """The `metric` decorator, for declarations that end with the test."""
    monkeypatch.setattr(metrics, "_declared", {level: dict(own) for level, own in metrics._declared.items()})
    yield metrics.metric
    metrics._in_order.cache_clear()
    metrics._applicable.cache_clear()

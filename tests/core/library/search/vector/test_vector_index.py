import numpy as np
import pytest

from core.library.search.passage_selection import PassageSelection
from core.library.search.vector.vector_index import VectorIndex, quantise

COUNT, SIZE = 25_000, 128


@pytest.fixture
def floats():
    vectors = np.random.default_rng(0).standard_normal((COUNT, SIZE), np.float32)
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


@pytest.fixture
def vectors(tmp_path, floats):
    """Row n is passage n + 1, and they arrive in two parts."""
    records = quantise(floats)
    records["passage"] = np.arange(COUNT) + 1
    stored = VectorIndex(tmp_path / "test.vectors", SIZE)
    for part in np.array_split(records, 2):
        stored.append(part)
        stored = stored.current()
    return stored


@pytest.mark.parametrize("passages", [range(1, COUNT + 1), range(9000, 24_000), range(50, 300)])
def test_the_nearest_passages_are_those_of_an_exact_scan(vectors, floats, passages):
    wanted = [passages[0], passages[100], passages[-1]]
    question = np.array([1, 0.8, 0.6], np.float32) @ floats[np.array(wanted) - 1]
    found = vectors.nearest(question, PassageSelection({"content": passages}), 50)
    assert {passage for passage, _ in found[:3]} == set(wanted)
    for passage, cosine in found:
        assert passage in passages
        assert cosine == pytest.approx(floats[passage - 1] @ question, abs=0.01)


def test_the_nearest_passage_is_left_out_when_it_is_not_selected(vectors, floats):
    among = PassageSelection({"before": range(1, 5000), "after": range(5001, COUNT)})
    found = dict(vectors.nearest(floats[4999], among, 50))
    assert len(found) == 50
    assert 5000 not in found


def test_a_damaged_index_ends_before_the_damage_and_grows_again_from_there(vectors):
    whole = vectors.records.copy()
    with vectors.file.open("r+b") as stream:
        stream.seek(100 * whole.itemsize)
        stream.write(bytes(4096))
    damaged = VectorIndex(vectors.file, SIZE)
    assert damaged.last == 100
    damaged.append(whole[100:])
    assert damaged.current().records.tobytes() == whole.tobytes()

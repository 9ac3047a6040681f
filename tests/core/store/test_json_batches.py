import json
import random

import pytest

from core.store import json_batches

ODD = ['",\n["', "]", "[", ",\n", "\r", "\u2028", "", "é"]


def as_array(items):
    return json.dumps(items, ensure_ascii=False).encode()


@pytest.mark.parametrize("count", [0, 1, 499, 500, 501, 1000, 1700])
def test_batches_are_one_array_and_an_array_on_one_line_still_reads(count):
    chance, sizes = random.Random(count), []
    items = [chance.sample(ODD, chance.randrange(3)) for _ in range(count)]

    def from_array(array):
        sizes.append(len(batch := json.loads(array)))
        return batch

    written = json_batches.dump(items, as_array)
    assert json.loads(written) == list(json_batches.load(written, from_array)) == items
    assert max(sizes) <= json_batches.BATCH
    assert list(json_batches.load(as_array(items), json.loads)) == items

import numpy as np
import pytest

from textgraph.core.errors import InputError
from textgraph.jobs.nodes.attributes import Attributes

RECORDS = [
    {"name": "ann", "age": 20.0, "member": 1.0, "city": "Oslo", "planet": "Earth"},
    {"name": "bob", "age": 40.0, "member": 0.0, "city": "Oslo", "planet": "Earth"},
    {"name": "cat", "age": 90.0, "member": 1.0, "city": "12", "planet": "Earth"},
    {"name": "dan", "age": None, "member": 0.0, "city": "12", "planet": "Earth"},
]
LABELS = {0: ["yes"], 1: ["yes"], 2: ["no"], 3: ["yes"]}


def test_numbers_are_standardised_flags_stay_and_shared_values_get_a_column(notices):
    coder = Attributes.of(RECORDS, LABELS)
    ages = np.arcsinh([0.5, 1, 2.25])
    expected = [[*(ages - ages.mean()) / ages.std(), 0], [1, 0, 1, 0], [1, 1, 0, 0], [0, 0, 1, 1]]
    assert coder.names() == ["age", "member", "city = Oslo", "city = 12"]
    np.testing.assert_allclose(coder.transform(RECORDS).toarray().T, expected, atol=1e-6)
    assert 'left out 2 attributes, such as "name" and "planet"' in notices[0]


@pytest.mark.parametrize("spell", [str, str.upper, "['{}', 'other']".format])
def test_a_copy_of_the_labels_is_left_out_whatever_its_name(spell):
    records = [own | {"answer": spell(LABELS[row][0])} for row, own in enumerate(RECORDS)]
    assert Attributes.of(records, LABELS).names() == Attributes.of(RECORDS, LABELS).names()


def test_a_code_that_gives_every_label_is_kept_with_a_warning(notices):
    coder = Attributes.of(
        [{"code": "ab"[row % 2]} for row in range(20)], {r: [str(r % 2)] for r in range(20)}
    )
    assert coder.names() == ["code = a", "code = b"]
    assert '"code" gives every label exactly' in notices[0]


def test_new_nodes_may_spell_numbers_as_text_and_codes_as_numbers():
    coder = Attributes.of(RECORDS, LABELS)
    respelled = coder.transform([{"age": "90", "member": 1, "city": 12.0}])
    np.testing.assert_array_equal(respelled.toarray(), coder.transform([RECORDS[2]]).toarray())


def test_a_word_among_numbers_is_refused():
    with pytest.raises(InputError, match='"age" holds numbers, but "old" is not one'):
        Attributes.of(RECORDS, LABELS).transform([{"age": "old"}])


def test_attributes_that_tell_no_nodes_apart_are_refused():
    with pytest.raises(InputError, match="no attribute is left"):
        Attributes.of([{"planet": "Earth"}] * 4, LABELS)

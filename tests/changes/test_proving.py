from hypothesis import given
from hypothesis import strategies as st

from cchealth.changes.edit import EditError
from cchealth.changes.proving import proven


@given(st.integers(0, 20), st.sets(st.integers(0, 19)), st.booleans())
def test_exactly_the_sound_edits_are_kept(count, faulty, names_culprits):
    proofs = []

    def prove(group):
        proofs.append(group)
        if faulty.intersection(group):
            raise EditError("harm", faulty if names_culprits else ())
        return tuple(group)

    sound = [number for number in range(count) if number not in faulty]
    assert proven(range(count), prove) == (sound, tuple(sound) or None)
    assert len(proofs) <= (2 if names_culprits or len(sound) == count else 2 * count)


def test_of_two_that_clash_the_first_is_kept():
    def prove(group):
        if {"a", "c"} <= set(group):
            raise EditError("they overlap")

    assert proven("abcd", prove)[0] == ["a", "b", "d"]

"""The question of trigger collisions and its answer, whoever gives it."""

from typing import Literal, NamedTuple

Classification = Literal["DUPLICATE", "OVERLAP"]
Method = Literal["tf-idf", "embeddings", "model"]


class CollisionEntry(NamedTuple):
    """A skill, command or agent as the model sees it. `plugin` is None for the user's and the project's."""

    name: str
    plugin: str | None
    description: str


class Collision(NamedTuple):
    """One pair, by name.

    A candidate has `similarity` (0 to 1) and `positions`, the indexes of its two entries, which tell
    equal names apart. A model's verdict has neither.
    """

    skill_a: str
    skill_b: str
    classification: Classification
    shared_keywords: tuple[str, ...]
    note: str
    similarity: float | None = None
    positions: tuple[int, int] | None = None


class Collisions(NamedTuple):
    """Pairs are candidates unless `method` is `model`. `notice` says why a requested method wasn't used."""

    total_descriptions_analyzed: int
    collisions: tuple[Collision, ...]
    method: Method
    notice: str | None = None

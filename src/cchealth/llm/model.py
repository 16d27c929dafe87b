"""A Claude model as the judge: batched, cached, and held to a budget."""

import contextlib
import math
import os
import sys
from collections.abc import Callable, Mapping, Sequence

from cchealth.client.versions import NEWEST
from cchealth.errors import UsageError
from cchealth.llm import prompts
from cchealth.llm.answers import BadAnswerError, Cleaner, clean_collisions, clean_verdicts, results_of
from cchealth.llm.cache import Cache, key_of
from cchealth.llm.client import ApiClient, UnavailableError
from cchealth.llm.collisions import Collision, CollisionEntry, Collisions
from cchealth.llm.prices import PRICES, PRICES_DATE, UNKNOWN_PRICE
from cchealth.llm.prompts import Json, Prompt
from cchealth.llm.questions import PASS, Question, Verdict
from cchealth.syntax.wording import counted

# The API adds a prompt of its own for structured output.
_ADDED_TOKENS = 1000


class ModelJudge:
    """Pass one as `judge` to `check`, `env` or `assess`, to let a model decide what takes reading.

    `budget` is the most that this object may spend, in US dollars. `notify` is told what will be sent and
    what went wrong; by default that goes to stderr. `variables` gives the key, the API's address and the
    data folder. With `dry_run` nothing is sent, and `requests` collects what would be.
    """

    def __init__(
        self,
        model: str = "sonnet",
        *,
        budget: float = 1.0,
        dry_run: bool = False,
        notify: Callable[[str], None] | None = None,
        variables: Mapping[str, str] | None = None,
    ) -> None:
        if not math.isfinite(budget) or budget < 0:
            raise UsageError("The judge's budget must be a number of dollars, 0 or more.")
        self.model = NEWEST.models.aliases.get(model, model)
        self.spent = 0.0
        self.requests: list[Json] = []
        self._budget = budget
        self._dry_run = dry_run
        self._notify = notify or (lambda text: print(text, file=sys.stderr))
        self._variables = os.environ if variables is None else variables
        self._price = PRICES.get(self.model, UNKNOWN_PRICE)
        self._cache = Cache(self._variables)

    def decide(self, questions: Sequence[Question]) -> list[dict[str, Verdict]]:
        """For each question, a verdict by topic. It is empty where the offline result has to stand."""
        items = [prompts.question_item(question) for question in questions]
        if withheld := items.count(None):
            self._say(f"{counted(withheld, 'file')} not sent: instructions, memory, or too long to compare.")
        answers = iter(self._answers(prompts.VERDICTS, [item for item in items if item], clean_verdicts))
        rows = [next(answers) if item else None for item in items]
        return [
            {row["topic"]: _verdict(row, question) for row in results or ()}
            for question, results in zip(questions, rows, strict=True)
        ]

    def collisions(self, entries: Sequence[CollisionEntry]) -> Collisions | None:
        """None where the offline result has to stand."""
        described = [entry for entry in entries if entry.description.strip()]
        if len(described) < 2:
            return None
        (rows,) = self._answers(prompts.COLLISIONS, [prompts.inventory_item(described)], clean_collisions)
        if rows is None:
            return None
        pairs = (
            Collision(
                r["skill_a"], r["skill_b"], r["classification"], tuple(r["shared_keywords"]), r["reason"]
            )
            for r in rows
        )
        return Collisions(len(described), tuple(pairs), "model")

    def _answers(self, prompt: Prompt, items: Sequence[Json], clean: Cleaner) -> list[list[Json] | None]:
        keys = [key_of(prompts.request(self.model, prompt, [item])) for item in items]
        known: dict[str, list[Json]] = {}
        for key, item in zip(keys, items, strict=True):
            with contextlib.suppress(BadAnswerError):
                known[key] = clean(self._cache.read(key), item)
        if wanted := {key: item for key, item in zip(keys, items, strict=True) if key not in known}:
            try:
                self._fetch(prompt, wanted, clean, known)
            except UnavailableError as error:
                self._fall_back(str(error))
        return [known.get(key) for key in keys]

    def _fetch(
        self, prompt: Prompt, items: dict[str, Json], clean: Cleaner, known: dict[str, list[Json]]
    ) -> None:
        batches = prompts.batches(items)
        requests = [prompts.request(self.model, prompt, list(batch.values())) for batch in batches]
        count = sum(len(item.get("entries", [item])) for item in items.values())
        plan = f"the {prompt.sends} of {counted(count, 'component')}, with secrets masked, to {self.model}"
        if self._dry_run:
            self.requests += requests
            self._say(f"would send {plan}, in {self._terms(requests)}")
            return
        with contextlib.closing(ApiClient(self._variables)) as client:
            self._say(f"sending {plan} at {client.host}, in {self._terms(requests)}")
            for number, (batch, request) in enumerate(zip(batches, requests, strict=True), 1):
                try:
                    results = results_of(self._paid(client, request), list(batch.values()), clean)
                except BadAnswerError as error:
                    self._fall_back(f"{error} (request {number} of {len(requests)})")
                    continue
                known |= dict(zip(batch, results, strict=True))
                self._store({key: known[key] for key in batch})
                self._say(f"request {number} of {len(requests)} answered; ${self.spent:.2f} spent.")

    def _paid(self, client: ApiClient, request: Json) -> str:
        """The most that a request can cost is set aside first, and settled once the API says what it did."""
        most = self._most(request)
        if self.spent + most > self._budget:
            problem = (
                f"the next request could cost ${most:.2f}, which would pass the budget of ${self._budget:g}"
            )
            raise UnavailableError(problem)
        self.spent += most
        self.requests.append(request)
        reply = client.send(request)
        if reply.tokens:
            self.spent += self._price.of(*reply.tokens) - most
        return reply.text

    def _most(self, request: Json) -> float:
        # No token is shorter than a byte.
        size = len(prompts.as_json(request).encode("utf-8"))
        return self._price.of(size + _ADDED_TOKENS, prompts.MAX_TOKENS)

    def _terms(self, requests: Sequence[Json]) -> str:
        price = (
            f"prices of {PRICES_DATE}" if self.model in PRICES else "a cautious price for an unknown model"
        )
        most = sum(map(self._most, requests))
        return (
            f"{counted(len(requests), 'request')}: at most ${most:.2f} by {price}, "
            f"stopping at ${self._budget:g}."
        )

    def _store(self, answers: Mapping[str, list[Json]]) -> None:
        try:
            for key, results in answers.items():
                self._cache.write(key, results)
        except UsageError as error:
            self._say(f"the answers are used but not kept: {error}.")

    def _fall_back(self, cause: str) -> None:
        self._say(f"{cause}. What it didn't decide keeps the offline result.")

    def _say(self, text: str) -> None:
        self._notify(f"judge: {text}")


def _verdict(row: Json, question: Question) -> Verdict:
    if row["status"] == PASS:
        return Verdict(PASS, row["reason"])
    is_move = row["topic"] == "kind" and row["better_kind"] not in ("none", question.kind)
    reason = row["reason"] or "The model gave no reason."
    return Verdict(row["status"], reason, row["better_kind"] if is_move else None)

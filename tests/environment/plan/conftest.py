import json
from datetime import UTC, datetime, timedelta
from itertools import count

import pytest
from trees import build, skill

import cchealth
from cchealth.client.versions import NEWEST
from cchealth.loader.memory import project_slug


class Desk:
    """A home with two projects, `shop` and `blog`, on a model whose listing has 8,000 characters."""

    def __init__(self, world):
        self.world, self.home, self._numbers = world, world.home, count()
        self.root = world.project
        self.shop, self.blog = self.root / "shop", self.root / "blog"
        self.shop.mkdir()
        self.blog.mkdir()
        self.settings = self.home / ".claude/settings.json"
        self.install()

    def add(self, files):
        self.world.add(files)
        return self

    def install(self, *names, more=(), **settings):
        plugins = {name: {"skills/a/SKILL.md": skill(f"{name} brews tea. " * 10)} for name in names}
        self.world.install(plugins | dict(more), **{"model": "claude-sonnet-4-6"} | settings)
        return self

    def visit(self, folder, *calls, ago=0, typed=(), below=""):
        """A call is a skill's name, `agent NAME`, or a server's tool."""

        def block(call):
            tool, arguments = "Skill", {"skill": call}
            if call.startswith("agent "):
                tool, arguments = "Agent", {"subagent_type": call.removeprefix("agent ")}
            elif call.startswith("mcp__"):
                tool, arguments = call, {}
            return {"type": "tool_use", "id": str(next(self._numbers)), "name": tool, "input": arguments}

        shared = {"cwd": str(folder), "timestamp": (datetime.now(UTC) - timedelta(days=ago)).isoformat()}
        lines = [
            {"type": "user", "message": {"content": f"<command-name>/{n}</command-name>"}} for n in typed
        ]
        message = {"model": "claude-sonnet-4-6", "content": [*map(block, calls)]}
        text = "".join(
            json.dumps(each | shared) + "\n" for each in (*lines, {"type": "assistant", "message": message})
        )
        name = f".claude/projects/{project_slug(str(folder), NEWEST)}/{below}{next(self._numbers)}.jsonl"
        build(self.home, {name: text})
        return self

    def work(self, folder, *calls, ago=0, **more):
        """Enough history."""
        for day in range(5):
            self.visit(folder, *calls, ago=ago + 2 * day, **more)
        return self

    def plan(self, folder=None, **options):
        return cchealth.tune(folder or self.shop, **options)

    def selected(self, folder=None, **options):
        return [step.id for step in self.plan(folder, **options).selected]

    def step(self, step_id, **options):
        (step,) = (step for step in self.plan(**options).steps if step.id == step_id)
        return step

    def apply(self, **options):
        """Every plan must do what it says, and leave nothing for a second one."""
        plan = self.plan(apply=True, **options)
        again = self.plan(keep=options.get("keep", ()))
        assert (again.before, [p.before for p in again.other_projects]) == (
            plan.after,
            [p.after for p in plan.other_projects],
        )
        assert plan.before.tokens - plan.after.tokens == sum(step.saving for step in plan.selected)
        assert again.selected == [] or options.keys() & {"only", "skip"}
        return plan

    def loaded(self, folder, kind="plugins"):
        return sorted(item.name for item in getattr(cchealth.loaded(folder), kind))

    def described(self, folder):
        return {entry.name for entry in cchealth.loaded(folder).skills if entry.state == "listed"}

    def contents(self):
        """Every file and folder but cchealth's own."""
        paths = (*self.home.rglob("*"), *self.root.rglob("*"))
        mine = (path for path in paths if ".local" not in path.parts)
        return {path: path.is_file() and (path.read_bytes(), path.stat().st_mode) for path in mine}

    def run(self, *words):
        return self.world.run("tune", "--project", self.shop, *words)


@pytest.fixture
def desk(world):
    return Desk(world)


@pytest.fixture
def busy(desk):
    """One plugin is used in each project, one in both, and one in neither."""
    desk.install("cart", "prose", "both", "idle")
    return desk.work(desk.shop, "cart:a", "both:a").work(desk.blog, "prose:a", "both:a")

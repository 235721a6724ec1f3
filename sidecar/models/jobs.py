"""What the daemon and its model's worker say to each other, in JSON."""

from typing import Literal

from msgspec import Struct

from sidecar.models.base import Prompt, Reply, Thought, Traits
from sidecar.protocol.errors import Error

LOADING = 0  # The number of the job that a worker is born with.


class Load(Struct, frozen=True):
    path: str
    context: int
    threads: int | None = None


class Job(Struct, frozen=True):
    """A new job stops the one before it, and `stop` does nothing else."""

    number: int
    action: Literal["count", "weigh", "write", "read", "stop"]
    prompt: Prompt = Prompt(())
    words: tuple[str, ...] = ()


class Report(Struct, frozen=True, omit_defaults=True):
    """Until it is `done`, a job sends its `text` or `thought`, or an empty report as a sign of life."""

    number: int
    done: bool = False
    text: str = ""
    thought: Thought | None = None
    traits: Traits | None = None
    count: int = 0
    shares: tuple[float, ...] = ()
    reply: Reply | None = None
    error: Error | None = None

"""Trials added up, for each target, group and model."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from statistics import NormalDist, fmean

from .target import GROUPS
from .target_run import Guards, Outcome, TargetRun

FORMAT_VERSION = 1
BLOCKED = "blocked by"
INTERVALS = (
    "Ranges are 95% Wilson intervals. At temperature 0 a repeated run mostly repeats its answer, so a target's range "
    "overstates what more runs show, and a group's range counts each target once."
)

_Z = NormalDist().inv_cdf(0.975)


@dataclass(frozen=True)
class Rate:
    """`samples` is how many independent observations the `runs` are taken for."""

    passes: int
    runs: int
    samples: int

    @property
    def share(self) -> float:
        return self.passes / self.runs

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's score interval, at 95%."""
        share, weight = self.share, _Z**2 / self.samples
        centre = (share + weight / 2) / (1 + weight)
        half = math.sqrt(weight * share * (1 - share) + weight**2 / 4) / (1 + weight)
        return max(0.0, centre - half), min(1.0, centre + half)

    def __str__(self) -> str:
        low, high = self.interval
        return f"{self.passes}/{self.runs} ({low * 100:.0f}-{high:.0%})"

    def to_json(self) -> dict[str, object]:
        interval = [round(end, 4) for end in self.interval]
        return {"passes": self.passes, "runs": self.runs, "rate": round(self.share, 4), "interval": interval}


class Score:
    """Of one target's runs, or of a group's. Seconds and tokens are the means for one run of one target."""

    def __init__(self, name: str, trials: Sequence[TargetRun], *, is_group: bool) -> None:
        self.name = name
        self.trials = trials
        self.outcomes: Counter[Outcome] = Counter(trial.outcome for trial in trials)
        targets = {trial.target.name for trial in trials}
        samples = len(targets) if is_group else len(trials)
        own = self.outcomes["first-try"] + self.outcomes["retry"]
        self.first_try = Rate(self.outcomes["first-try"], len(trials), samples)
        self.by_model = Rate(own, len(trials), samples)
        self.final = Rate(own + self.outcomes["candidate"], len(trials), samples)
        self.false_passes = sum(trial.false_pass is not None for trial in trials)
        exchanges = [exchange for trial in trials for exchange in trial.exchanges]
        self.answers = len(exchanges)
        self.valid_json = sum(exchange.is_json for exchange in exchanges)
        verdicts = (attempt.verdict for trial in trials for attempt in trial.attempts)
        self.blocked = Counter(verdict.guard or "" for verdict in verdicts if not verdict.accepted)
        self.seconds = fmean(sum(exchange.seconds for exchange in trial.exchanges) for trial in trials)
        counts = [exchange.answer.tokens for exchange in exchanges if exchange.answer.tokens]
        read, written = (round(sum(count[side] for count in counts) / len(trials)) for side in (0, 1))
        self.tokens = (read, written) if len(counts) == len(exchanges) else None
        variants = {(trial.target.name, *(e.answer.text for e in trial.exchanges)) for trial in trials}
        self.varied = sum(count > 1 for count in Counter(name for name, *_ in variants).values())
        """The targets whose runs did not all give the same answers."""

    def cells(self) -> dict[str, str]:
        """A row of the table, by heading."""
        return {
            "first try": str(self.first_try),
            "by model": str(self.by_model),
            "by candidate": str(self.outcomes["candidate"]),
            "final": str(self.final),
            "false passes": str(self.false_passes),
            "valid JSON": f"{self.valid_json}/{self.answers}",
            "seconds": f"{self.seconds:.1f}",
            "tokens in+out": "+".join(map(str, self.tokens)) if self.tokens else "-",
            BLOCKED: ", ".join(f"{guard} {count}" for guard, count in self.blocked.most_common()),
        }

    def to_json(self) -> dict[str, object]:
        return {
            "name": self.name,
            "first_try": self.first_try.to_json(),
            "by_model": self.by_model.to_json(),
            "by_candidate": self.outcomes["candidate"],
            "final": self.final.to_json(),
            "review": self.outcomes["review"],
            "false_passes": self.false_passes,
            "answers": self.answers,
            "valid_json": self.valid_json,
            "blocked": dict(self.blocked.most_common()),
            "seconds": round(self.seconds, 3),
            "tokens": self.tokens and dict(zip(("read", "written"), self.tokens, strict=True)),
            "varied": self.varied,
        }


class Sheet:
    """The scores of one model under one judge."""

    def __init__(self, model: str, guards: Guards, trials: Sequence[TargetRun]) -> None:
        self.model = model
        self.guards = guards
        self.total = Score("all", trials, is_group=True)
        groups = sorted({trial.target.group for trial in trials}, key=lambda group: [*GROUPS, group].index(group))
        self.groups = [Score(g, [t for t in trials if t.target.group == g], is_group=True) for g in groups]
        names = dict.fromkeys(trial.target.name for trial in trials)
        self.targets = [Score(n, [t for t in trials if t.target.name == n], is_group=False) for n in names]

    @property
    def title(self) -> str:
        return f"{self.model}, guards {self.guards}"

    def to_json(self) -> dict[str, object]:
        return {
            "model": self.model,
            "guards": self.guards,
            "total": self.total.to_json(),
            "groups": [score.to_json() for score in self.groups],
            "targets": [{**s.to_json(), "trials": [trial.to_json() for trial in s.trials]} for s in self.targets],
        }


@dataclass
class Scores:
    """Everything measured so far. `conditions` says how, and `errors` why a model's trials stopped early."""

    conditions: dict[str, str | int]
    trials: list[TargetRun] = field(default_factory=list)
    errors: dict[str, str] = field(default_factory=dict)
    interrupted: bool = False

    @property
    def sheets(self) -> list[Sheet]:
        keys = dict.fromkeys((trial.model, trial.guards) for trial in self.trials)
        return [Sheet(*key, [trial for trial in self.trials if (trial.model, trial.guards) == key]) for key in keys]

    @property
    def notices(self) -> list[str]:
        """Why the scores cover less than was asked for."""
        stopped = [f"{model} was not measured to the end. {error}" for model, error in self.errors.items()]
        return stopped + ["Interrupted. The scores cover the runs that had ended."] * self.interrupted

    def to_json(self) -> dict[str, object]:
        return {
            "version": FORMAT_VERSION,
            "conditions": self.conditions,
            "interrupted": self.interrupted,
            "errors": self.errors,
            "results": [sheet.to_json() for sheet in self.sheets],
        }

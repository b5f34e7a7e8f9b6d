"""Accepted implies the same output. CARVIT_TEST_SEEDS=N runs a longer search."""

import os
import random

import pytest
from programs import NAMES, output, program

from carvit_lsp import guards
from carvit_lsp.analysis.module import Module, ParseError
from carvit_lsp.analysis.snapshot import Snapshot
from carvit_lsp.batch.engine import fix_text
from carvit_lsp.core.finding import Finding
from carvit_lsp.core.patch import Patch
from carvit_lsp.core.settings import Settings
from carvit_lsp.core.source import Source, split_lines
from carvit_lsp.fixer.fixer import Fixer
from carvit_lsp.rules.editing import unused_names
from carvit_lsp.rules.editing.bindings import renamed, without_binding
from carvit_lsp.rules.editing.statements import without_statement

SEEDS = range(int(os.environ.get("CARVIT_TEST_SEEDS", "80")))


@pytest.fixture
def fixer(project):
    return Fixer(project({}), Settings(select=("F401", "F811", "F841")))


def edited(rng, module, binding):
    edit = rng.choice([unused_names._without, unused_names._without, without_binding, renamed, without_statement])
    if edit is without_statement:
        return edit(module, module.statement(binding.node))
    return edit(module, binding, rng.choice(["_", "_x"])) if edit is renamed else edit(module, binding)


def mutated(rng, before, after):
    """A slip such as a model makes, on the first changed line."""
    lines = split_lines(after)
    at = min(Patch.between(Source(before), Source(after)).edits[0].start, len(lines)) - 1
    line = lines[at]
    slips = ["", line * 2, line.removeprefix("    "), "    " + line, line.replace("1", "2"), line.replace("log", "")]
    lines[at] = rng.choice(slips)
    return "".join(lines)


def patches(rng, text):
    """Takes away one or two bindings, whether or not ruff would report them."""
    for _ in range(12):
        after = text
        try:
            for _ in range(rng.choice([1, 1, 2])):
                module = Module(Source(after))
                bindings = [binding for binding in module.scopes.binding_at.values() if binding.name in NAMES]
                after = edited(rng, module, rng.choice(bindings)) if bindings else after
        except ParseError:
            continue
        if after != text:
            yield mutated(rng, text, after) if rng.random() < 0.2 else after


def test_meaning_layer_alone_admits_no_change_of_output(fixer):
    verdicts = {"accepted": 0, "refused and different": 0}
    for seed in SEEDS:
        rng = random.Random(seed)
        text = program(rng)
        expected, snapshot = output(text), Snapshot(fixer.root / "program.py", Source(text), ())
        module = snapshot.module
        places = (module.source.position(module.start(node)) for node in module.scopes.binding_at)
        findings = [Finding(*place, *place, "F841", "", "") for place in places]
        for after in patches(rng, text):
            verdict = guards.judge(module, Source(after), findings, None, fixer.facts(snapshot), lambda _: [])
            assert verdict.guard != "guard-failure", f"seed {seed}: {verdict.note}"
            if verdict.accepted:
                assert output(after) == expected, f"seed {seed}\n{text}\n{Patch.between(module.source, Source(after))}"
            verdicts["accepted"] += verdict.accepted
            verdicts["refused and different"] += not verdict.accepted and output(after) != expected
    assert min(verdicts.values()) > len(SEEDS), verdicts


def test_a_batch_keeps_the_output_and_settles(fixer):
    changed = 0
    for seed in SEEDS[::5]:
        text, path = program(random.Random(seed)), fixer.root / "program.py"
        after, _ = fix_text(fixer, fixer.check(path, text))
        assert output(after) == output(text), f"seed {seed}"
        assert fix_text(fixer, fixer.check(path, after))[0] == after, f"seed {seed}"
        changed += after != text
    assert changed > len(SEEDS) / 10


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_the_patch_between_two_texts_turns_one_into_the_other(newline):
    rng = random.Random(0)
    for _ in range(500):
        before, after = (
            "".join(rng.choice(["a", "b\f\u2028", "", " "]) + newline for _ in range(rng.randint(1, 6))) for _ in "12"
        )
        if before != after:
            patch = Patch.from_json(Patch.between(Source(before), Source(after)).to_json())
            assert patch.apply(Source(before)) == after

"""What Carvit can do for each of ruff's rules."""

BINDING_RULES = frozenset({"F401", "F811", "F841", "RUF059", "B007"})
"""Their fixes drop or rename a binding."""

_RULES_OF = {
    "format-string": "UP031 UP032 UP030 F541 RUF010",
    "literal": "C405 C406 C408 C409 C410 SIM905",
    "comprehension": "C400 C401 C402 C403 C404 C411",
    "merge-if": "SIM102 SIM114",
    "merge-with": "SIM117",
    "return-condition": "SIM103",
    "negation": "E713 E714",
    "object-base": "UP004",
    "bare-super": "UP008",
    "same-object": "UP020 UP024 FURB167",
    "builtin-generic": "UP006 UP035",
    "regroup-imports": "I001 E401 UP006 UP035 PLR0402",
    "sort-names": "RUF022 RUF023",
    "drop-future": "UP010",
    "drop-no-op": "PIE790 PLR1711 RET501",
    "default-argument": "PIE808 FURB105 UP012",
    "plain-attribute": "B009 B010",
    "layout": "ISC004 UP009 UP025 UP034 UP039 W605",
}
RULES_OF = {spelling: tuple(codes.split()) for spelling, codes in _RULES_OF.items()}
"""The rules that each other spelling is listed for. `layout` fits any rule; these are the ones that it always fits."""

REWRITTEN_RULES = BINDING_RULES.union(*RULES_OF.values())

IMPORT_RULES = frozenset({"F401", "F811", *RULES_OF["regroup-imports"]})
"""A fix in another file can change the verdict on theirs."""

RECEIPT_RULES = frozenset({"SIM118", "E711", "E712", "RUF012", "B006", "E722"})
"""Their fixes need types, or change behaviour on purpose. Ruff's word is never enough."""

BUG_RULES = frozenset({"F821", "F632"})
"""The code is wrong, so a fix must not keep its behaviour."""


def is_selected(code: str, selectors: tuple[str, ...]) -> bool:
    """As in ruff, `F` means F401 and not FURB105, and `PL` means all of Pylint's."""
    return any(
        selector == "ALL"
        or (code.startswith(selector) and (selector == "PL" or not code[len(selector) :][:1].isalpha()))
        for selector in selectors
    )

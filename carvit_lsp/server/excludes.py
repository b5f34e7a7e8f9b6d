"""An editor asks to format whatever it saves, so here the project's excludes hold even for a file that is named."""

from ..lint import Ruff


class ExcludingRuff(Ruff):
    """Formatting gives an excluded text back as it is."""

    def _run(self, arguments: list[str], text: str = "", *, may_fail: bool = False) -> str:
        if arguments[0] == "format":
            arguments = ["format", "--force-exclude", *arguments[1:]]
        return super()._run(arguments, text, may_fail=may_fail)

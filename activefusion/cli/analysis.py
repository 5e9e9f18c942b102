"""The command of any analysis that needs nothing but a model and its options."""

from typing import Any

import activefusion_solver as af
from activefusion.cli.flags import Command, with_options
from activefusion.cli.running import JsonFlag, report
from activefusion_solver.public import ANALYSES, Model


def analysis_command(name: str) -> Command:
    @with_options(ANALYSES[name].options)
    def command(
        model: Model, options: dict[str, Any], encoding: str | None, as_json: JsonFlag = False
    ) -> None:
        report(lambda monitor: af.run(name, model, monitor, encoding=encoding, **options), as_json)

    return command

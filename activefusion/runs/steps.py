"""Between a run's stored rows and the solver's steps."""

from functools import lru_cache
from uuid import UUID

from django.http import Http404

from activefusion.runs.models import Run, StoredStep
from activefusion_solver.public import (
    Checkpoint,
    LiveModel,
    LiveOptions,
    Model,
    OpenStep,
    RunStep,
    parse_document,
)

_CHANGING = ("version", "step", "spent", "advice", "advice_error", "advice_job", "updated")


@lru_cache(maxsize=64)
def loop_of(run_id: UUID) -> LiveModel:
    """Return the run's model and options, ready to use. Neither ever changes."""
    document, options = Run.objects.values_list("document", "options").get(pk=run_id)
    return LiveModel(Model(parse_document(document)), LiveOptions.parse(options))


def open_row(run: Run) -> StoredStep:
    """Read the open step and the run's changing fields in one query, so that they agree."""
    rows = StoredStep.objects.filter(run=run).select_related("run").defer("run__document")
    if (row := rows.order_by("-number").first()) is None:
        raise Http404
    for field in _CHANGING:
        setattr(run, field, getattr(row.run, field))
    return row


def resume(run: Run, row: StoredStep) -> OpenStep:
    entries = RunStep.model_validate(row.summary).entries
    return loop_of(run.pk).resume(Checkpoint.model_validate(row.start), row.number, entries)


def row_of(run: Run, step: OpenStep, spent_before: float) -> StoredStep:
    return StoredStep(
        run=run,
        number=step.number,
        start=step.checkpoint(),
        spent_before=spent_before,
        summary=step.summary.model_dump(),
    )

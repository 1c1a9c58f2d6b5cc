"""How a command ends."""

from ..records import Report
from ..reports.outputs import complain

UNEXPECTED, BAD_INPUT, INTERRUPTED = 1, 2, 130


def status_of(report: Report) -> int:
    """It also says why the run is incomplete."""
    for cause in report.incomplete:
        complain(cause)
    if report.incomplete:
        return INTERRUPTED if report.interruption else BAD_INPUT
    return 0 if all(record.as_expected for record in report.records) else UNEXPECTED

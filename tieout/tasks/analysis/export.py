"""`tieout export`: one company as a workbook."""

from itertools import count
from pathlib import Path

from tieout.core import clock
from tieout.core.errors import BadInput, TieoutError
from tieout.core.figure import Gap
from tieout.reports import workbook
from tieout.reports.workbook_dcf import Valuation
from tieout.tasks.analysis.statements import only_company, statements
from tieout.tasks.workspace import Workspace
from tieout.warehouse.metrics import dcf
from tieout.warehouse.metrics.view import View
from tieout.warehouse.store import files, receipts

YEARS, QUARTERS = 10, 12
LEANINGS = {"bear": -1, "base": 0, "bull": 1}


def export(work: Workspace, ticker: str, path: Path | None = None) -> Path:
    if path and (path.suffix.lower() != ".xlsx" or path.is_dir()):
        raise BadInput(f"{path} is not the name of an .xlsx file.")
    if path and not path.expanduser().parent.is_dir():
        raise BadInput(f"There is no folder {path.parent}.")
    view = only_company(work, ticker)
    books = view.books
    years, quarters = statements(view, "year", YEARS), statements(view, "quarter", QUARTERS)
    if isinstance(years, Gap) and isinstance(quarters, Gap):
        raise TieoutError(f"There is nothing to export for {books.ticker}: {years.reason}.")
    content, figures = workbook.render(
        workbook.Contents(
            title=f"{books.company.name} ({books.ticker})",
            as_of=view.as_of,
            currency=view.statements.currency,
            sheets={"Annual": years, "Quarterly": quarters},
            valuation=_valuation(view),
            notice=work.settings.notice,
        )
    )
    receipts.keep(work.store.state, figures)
    target = (path.expanduser() if path else _unused(f"{books.ticker}-{clock.day_of(work.as_of)}")).resolve()
    try:
        files.write(target, content)
    except OSError as error:
        raise BadInput(f"Cannot write {target}: {error.strerror}.") from None
    return target


def _valuation(view: View) -> Valuation | Gap:
    if isinstance(value := view.value("dcf_value"), Gap):
        return value
    if isinstance(model := dcf.model(view), Gap):
        return model
    cases = {}
    for name, towards in LEANINGS.items():
        case = dcf.case(model, name, dcf.leaning(model, towards) if towards else {}, dcf.DEFAULT)
        if worth := case.get(f"dcf_value.{name}"):
            cases[name] = worth
    return Valuation(model, cases, dcf.grid(model))


def _unused(stem: str) -> Path:
    """An earlier export may hold the analyst's own work by now."""
    names = (Path(f"{stem}-{number}.xlsx" if number > 1 else f"{stem}.xlsx") for number in count(1))
    return next(name for name in names if not name.exists())

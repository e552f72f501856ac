"""The command line. Each command imports its work when it runs, so that the others stay quick."""

import io
import os
import sqlite3
import sys

from tieout.core.errors import TieoutError


def main() -> None:
    from tieout.cli import (  # noqa: F401  (importing them adds their commands)
        analysis,
        audit,
        backtest,
        calendar,
        calls,
        filings,
        lookups,
        operations,
        replay,
        research,
        spend,
        watchlist,
    )
    from tieout.cli.app import app
    from tieout.cli.output import complain

    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a company's name must not crash an ASCII terminal
    try:
        app(prog_name="tieout")
    except TieoutError as error:
        complain(str(error))
        sys.exit(error.exit_code)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
    except (OSError, sqlite3.DatabaseError) as error:
        complain(f"A file could not be read or written: {error}")
        sys.exit(1)

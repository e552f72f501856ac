"""A Prefect server for one command, run as a child process. It prints its port, and ends with its parent.

Prefect's own temporary server migrates a database that all runs share, and outlives a killed parent. This
one copies an empty database, migrated once for each Prefect version, into a scratch folder.
"""

import asyncio
import gc
import os
import shutil
import socket
import sqlite3
import sys
import tempfile
import threading
from contextlib import closing
from pathlib import Path

from tieout.warehouse.store import files


def main() -> None:
    gc.disable()  # nothing that the imports make is garbage
    folder = tempfile.mkdtemp(prefix="tieout-prefect-")
    listener = socket.create_server(("127.0.0.1", 0), backlog=256)
    print(listener.getsockname()[1], flush=True)
    threading.Thread(target=_end_with_parent, args=(folder,), daemon=True).start()
    os.environ.update(
        PREFECT_HOME=folder,
        PREFECT_SERVER_DATABASE_CONNECTION_URL=f"sqlite+aiosqlite:///{folder}/prefect.db",
        PREFECT_SERVER_DATABASE_MIGRATE_ON_START="false",
        PREFECT_SERVER_REGISTER_BLOCKS_ON_START="false",
        PREFECT_SERVER_UI_ENABLED="false",
        PREFECT_SERVER_API_CORS_ALLOWED_ORIGINS="",  # by default any web page that the user has open could read runs
    )
    asyncio.run(_serve(listener, Path(folder, "prefect.db")))


async def _serve(listener: socket.socket, database: Path) -> None:
    import httpx
    import prefect
    import uvicorn
    from prefect.server.api.server import create_app
    from prefect.server.database import provide_database_interface

    empty = files.machine_folder() / f"prefect-{prefect.__version__}.db"
    if empty.exists():
        shutil.copyfile(empty, database)
    else:
        await provide_database_interface().create_db()
        with closing(sqlite3.connect(database)) as migrated, files.replacing(empty) as scratch:
            migrated.execute("VACUUM INTO ?", (str(scratch),))
    app = create_app(ephemeral=True)
    # Routes are built at the first request that passes them. Now, the parent is still busy importing.
    login = httpx.BasicAuth(*os.environ["PREFECT_SERVER_API_AUTH_STRING"].split(":"))
    async with httpx.AsyncClient(transport=httpx.ASGITransport(app), auth=login) as client:
        await client.get("http://127.0.0.1/api/admin/version")
    gc.freeze()
    gc.enable()
    await uvicorn.Server(uvicorn.Config(app, log_level="critical")).serve([listener])


def _end_with_parent(folder: str) -> None:
    sys.stdin.read()
    shutil.rmtree(folder, ignore_errors=True)
    os._exit(0)


if __name__ == "__main__":
    main()

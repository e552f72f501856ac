"""fredapi, sent through our client, which adds what it lacks: timeouts, retries, paging and the raw bytes."""

from collections.abc import Callable, Iterator
from datetime import date
from urllib.parse import parse_qsl
from xml.etree.ElementTree import Element

from fredapi import Fred

from tieout.core.errors import SourceError
from tieout.warehouse.sources.client import Client
from tieout.warehouse.sources.service import Request, Service


class RoutedFred(Fred):  # type: ignore[misc]
    def __init__(self, client: Client, service: Service, keys: list[str], read: Callable[[bytes], Element]) -> None:
        # Not Fred's own, which would install a process-wide proxy handler.
        self._client, self._service, self._keys, self._read = client, service, keys, read

    def _Fred__fetch_data(self, url: str) -> list[Element]:
        address, _, query = url.partition("?")
        request = Request(self._service, address, dict(parse_qsl(query)), keys=self._keys)
        self.body, self.page = self._client.get(request, self._read)
        return []  # the rows come from the body: fredapi's Series would drop their release dates

    def observation_pages(self, series: str, since: date, window: date, vintage: date) -> Iterator[bytes]:
        offset = 0
        while True:
            self.get_series(series, str(since), realtime_start=str(window), realtime_end=str(vintage), offset=offset)
            yield self.body
            offset, count = offset + len(self.page), int(self.page.attrib["count"])
            if offset >= count:
                return
            if not len(self.page):
                raise SourceError(f"FRED sent {offset:,} of the {count:,} rows of {series}. Try again later.")

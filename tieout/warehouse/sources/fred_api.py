"""fredapi, sent through our client, which adds what it lacks: timeouts, retries, paging and the raw bytes."""

from collections.abc import Iterator
from datetime import date
from urllib.parse import parse_qsl
from xml.etree import ElementTree

from fredapi import Fred

from tieout.core.errors import CorruptReply
from tieout.warehouse.sources.client import Client
from tieout.warehouse.sources.service import Request, Service


class RoutedFred(Fred):  # type: ignore[misc]
    def __init__(self, client: Client, service: Service, key: str) -> None:
        # Not Fred's own, which would install a process-wide proxy handler.
        self.api_key, self._client, self._service = key, client, service

    def _Fred__fetch_data(self, url: str) -> list[ElementTree.Element]:
        address, _, query = url.partition("?")
        request = Request(self._service, address, {**dict(parse_qsl(query)), "api_key": self.api_key})
        self.body, self.page = self._client.get(request, _observations)
        return []  # the rows come from the body: fredapi's Series would drop their release dates


def observation_pages(
    client: Client, service: Service, key: str, series: str, since: date, window: date, vintage: date
) -> Iterator[bytes]:
    fred, offset = RoutedFred(client, service, key), 0
    while True:
        fred.get_series(series, str(since), realtime_start=str(window), realtime_end=str(vintage), offset=offset)
        yield fred.body
        offset += len(fred.page)
        if not len(fred.page) or offset >= int(fred.page.attrib["count"]):
            return


def _observations(body: bytes) -> ElementTree.Element:
    try:
        root = ElementTree.fromstring(body)
    except ElementTree.ParseError as error:
        raise CorruptReply(str(error)) from None
    if root.tag != "observations" or not root.get("count", "").isdecimal():
        raise CorruptReply("it is not a list of observations")
    return root

"""An httpx transport with a browser's TLS handshake. Yahoo turns other clients away."""

import httpx
from curl_cffi import CurlECode, CurlError, CurlOpt, Response, Session

from tieout.warehouse.sources import wire


class BrowserTransport(httpx.BaseTransport):
    def __init__(self, *, deadline: float, use_proxy: bool) -> None:
        # The body stays compressed, so that the client can inflate it within its own limit.
        options: dict[CurlOpt, int | str] = {
            CurlOpt.HTTP_CONTENT_DECODING: 0,
            CurlOpt.MAXFILESIZE_LARGE: wire.MAX_BYTES,
        }
        if not use_proxy:
            options[CurlOpt.NOPROXY] = "*"
        self._session: Session[Response] = Session(impersonate="chrome", timeout=deadline, curl_options=options)

    def handle_request(self, request: httpx.Request) -> httpx.Response:
        try:
            # As a header, because the browser's own, which offers Brotli, wins over `accept_encoding`.
            reply = self._session.get(str(request.url), headers={"Accept-Encoding": "gzip"}, allow_redirects=False)
        except CurlError as error:
            if error.code == CurlECode.FILESIZE_EXCEEDED:
                raise wire.too_large() from None
            # curl's own text holds timings, which would give each name a message of its own.
            raise httpx.TransportError(CurlECode(error.code).name.lower().replace("_", " ")) from None
        headers = [(name, value) for name, value in reply.headers.raw if value]
        return httpx.Response(reply.status_code, headers=headers, stream=httpx.ByteStream(reply.content))

    def close(self) -> None:
        self._session.close()

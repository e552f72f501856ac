"""An httpx transport with a browser's TLS handshake. Yahoo turns other clients away."""

import httpx
from curl_cffi import CurlError, CurlOpt, Response, Session


class BrowserTransport(httpx.BaseTransport):
    def __init__(self, *, max_bytes: int, deadline: float, use_proxy: bool) -> None:
        # The body stays compressed, so that the client can inflate it within its own limit.
        options: dict[CurlOpt, int | str] = {CurlOpt.HTTP_CONTENT_DECODING: 0, CurlOpt.MAXFILESIZE_LARGE: max_bytes}
        if not use_proxy:
            options[CurlOpt.NOPROXY] = "*"
        self._session: Session[Response] = Session(impersonate="chrome", timeout=deadline, curl_options=options)

    def handle_request(self, request: httpx.Request) -> httpx.Response:
        try:
            reply = self._session.get(str(request.url), accept_encoding="gzip", allow_redirects=False)
        except CurlError as error:
            raise httpx.TransportError(str(error).partition(". See ")[0]) from None
        headers = [(name, value) for name, value in reply.headers.raw if value]
        return httpx.Response(reply.status_code, headers=headers, stream=httpx.ByteStream(reply.content))

    def close(self) -> None:
        self._session.close()

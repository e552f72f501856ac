"""A setting that holds the address of a server."""

from typing import Annotated

from pydantic import AfterValidator, AnyHttpUrl, ValidationError


def web_address(text: str) -> str:
    try:
        return str(AnyHttpUrl(text)).rstrip("/")
    except ValidationError:
        raise ValueError("write an address like http://127.0.0.1:8000") from None


WebAddress = Annotated[str, AfterValidator(web_address)]

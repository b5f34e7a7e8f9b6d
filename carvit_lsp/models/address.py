"""A server's address, split into what may be shown and what is secret."""

import base64
import ipaddress
import json
import re
from urllib.parse import quote

import httpx

from ..core.errors import ModelError, excerpt, printable


class Address:
    """`str()` gives the address without its user name, password and query."""

    def __init__(self, text: str, api_key: str | None) -> None:
        try:
            url = httpx.URL(text)
            has_host = bool(url.host) and "%" not in url.host
            is_valid = url.scheme in ("http", "https") and has_host and 0 <= (url.port or 0) < 65536
        except (httpx.InvalidURL, ValueError):
            is_valid = False
        if not is_valid:
            raise ModelError("`model.url` is not a valid address. Write it like http://127.0.0.1:8080/v1.")
        if api_key and not (api_key.isascii() and api_key.isprintable()):
            raise ModelError("`model.api-key` must be printable ASCII. Copy the key again.")
        self._url = url.copy_with(userinfo=b"", fragment=None)
        self.host = url.host
        self.is_tls = url.scheme == "https"
        basic = base64.b64encode(f"{url.username}:{url.password}".encode()).decode() if url.userinfo else ""
        self.authorization = f"Bearer {api_key}" if api_key else f"Basic {basic}" if basic else None
        self._secrets = {api_key or "", url.username, url.password, basic, *url.params.values()} - {""}

    def __str__(self) -> str:
        return str(self._url.copy_with(query=None)).rstrip("/")

    @property
    def is_loopback(self) -> bool:
        try:
            address = ipaddress.ip_address(self.host)
        except ValueError:
            return self.host.rstrip(".").rpartition(".")[2] == "localhost"
        address = getattr(address, "ipv4_mapped", None) or address
        return address.is_loopback or address.is_unspecified

    def endpoint(self, path: str) -> httpx.URL:
        return httpx.URL(f"{self}{path}").copy_with(query=self._url.query or None)

    def quoted(self, text: str, limit: int = 200) -> str:
        """Text from the server, fit for a message: one short line with no secret in it."""
        forms = {
            form for secret in self._secrets for form in (secret, quote(secret, safe=""), json.dumps(secret)[1:-1])
        }
        for form in sorted(forms, key=len, reverse=True):
            # A placeholder key such as `x` must not eat that letter out of every word.
            text = re.sub(re.escape(form) if len(form) > 3 else rf"(?<!\w){re.escape(form)}(?!\w)", "***", text)
        return printable(excerpt(text, limit))

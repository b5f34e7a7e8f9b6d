"""Keeps the user's keys out of whatever is stored."""

import json
from urllib.parse import urlsplit

from ..core.settings import Settings

_SHORTEST_KEY = 7
"""Anything shorter is a dummy that a server asks for, such as `EMPTY` or `ollama`, and a common word in code."""


class Keys:
    def __init__(self, settings: Settings) -> None:
        password = urlsplit(settings.model.url or "").password
        named = {"CARVIT_HIDDEN_KEY": settings.model.api_key, "CARVIT_HIDDEN_PASSWORD": password}
        self._keys = {mark: key for mark, key in named.items() if key and len(key) >= _SHORTEST_KEY}

    def hidden(self, data: bytes) -> bytes:
        for mark, key in self._keys.items():
            data = data.replace(key.encode(), mark.encode())
        return data

    def hidden_in_text(self, text: str) -> str:
        """Also as JSON spells them."""
        for mark, key in self._keys.items():
            text = text.replace(json.dumps(key)[1:-1], mark).replace(key, mark)
        return text

    def restored(self, data: bytes) -> bytes:
        for mark, key in self._keys.items():
            data = data.replace(mark.encode(), key.encode())
        return data

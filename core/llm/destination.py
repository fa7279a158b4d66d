"""Where a request goes, with which key, and whether that is the vendor's own host."""

import os
import re
from dataclasses import dataclass
from typing import NamedTuple
from urllib.parse import urlsplit

from ..base.errors import BadInput
from ..config.llm import Endpoint


class _VendorHome(NamedTuple):
    """A vendor's own servers, and the environment variables that its clients read."""

    name: str
    url: str
    # The regional hosts as well.
    hosts: re.Pattern[str]
    key_variable: str
    url_variable: str | None = None


_HOMES = {
    "openai": _VendorHome(
        name="OpenAI",
        url="https://api.openai.com/v1",
        hosts=re.compile(r"([\w-]+\.)*api\.openai\.com"),
        key_variable="OPENAI_API_KEY",
        url_variable="OPENAI_BASE_URL",
    ),
    "anthropic": _VendorHome(
        name="Anthropic",
        url="https://api.anthropic.com",
        hosts=re.compile(r"api\.anthropic\.com"),
        key_variable="ANTHROPIC_API_KEY",
        url_variable="ANTHROPIC_BASE_URL",
    ),
    "lakera": _VendorHome(
        name="Lakera",
        url="https://api.lakera.ai/v2",
        hosts=re.compile(r"([\w-]+\.)+lakera\.ai"),
        key_variable="LAKERA_API_KEY",
    ),
}


@dataclass(frozen=True)
class Destination:
    """The server and the key that the config and the environment come to."""

    # "openai", "anthropic" or "lakera".
    kind: str
    endpoint: Endpoint

    @property
    def _home(self) -> _VendorHome:
        return _HOMES[self.kind]

    @property
    def chosen_url(self) -> str | None:
        """The URL that takes the place of the vendor's usual one, if any does."""
        if self.endpoint.base_url:
            return self.endpoint.base_url
        variable = self._home.url_variable
        return (variable and os.environ.get(variable)) or None

    @property
    def url(self) -> str:
        return self.chosen_url or self._home.url

    @property
    def host(self) -> str:
        try:
            host = urlsplit(self.url).hostname
        except ValueError:
            host = None
        if not host:
            # It is not quoted, since a URL may hold a password.
            raise BadInput("the base URL names no host; write it as https://HOST/PATH")
        return host

    @property
    def is_vendors_own(self) -> bool:
        return bool(self._home.hosts.fullmatch(self.host))

    @property
    def key_variable(self) -> str:
        return self.endpoint.api_key_env or self._home.key_variable

    @property
    def key(self) -> str:
        """The API key, from the environment. Empty if there is none."""
        return os.environ.get(self.key_variable, "").strip()

    @property
    def _issuer(self) -> _VendorHome:
        """Whose key it is: the vendor of this protocol, unless it is another's."""
        for home in (self._home, *_HOMES.values()):
            if os.environ.get(home.key_variable, "").strip() == self.key:
                return home
        return self._home

    @property
    def key_warning(self) -> str | None:
        """What the operator should know before the key is sent, if anything."""
        if not self.key:
            return None
        issuer = self._issuer
        is_elsewhere = not issuer.hosts.fullmatch(self.host)
        is_unencrypted = urlsplit(self.url).scheme != "https"
        if not is_elsewhere and not is_unencrypted:
            return None
        warning = f"{self.key_variable} would go to {self.host}"
        if is_unencrypted:
            warning += " over plain HTTP"
        if is_elsewhere:
            warning += f", not to {issuer.name}"
        return warning

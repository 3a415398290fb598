"""Reading a served run over HTTP, without a browser."""

import html
import re
from dataclasses import dataclass
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlencode, urlsplit

PAGES = {"/", "/ratings", "/version", "/why", "/failures", "/versus", "/source", "/games", "/game"}
PAGES |= {"/replay"}
HOSTILE = "<img src=x onerror=alert(1)>"
SECRET = "secret_of_the_source"
SOURCE = f"""from tinyhold_bots.rush import Rush


class Mine(Rush):
    # </td></table><script>alert(2)</script>
    def on_turn(self, view):
        if view.tick % 1000 == 0:
            view.log(luck=view.random.randrange(10), plan=view.random.choice(["kite", "<b>"]))
        if view.tick == 2000 and view.seed % 3 == 0:
            raise KeyError("{HOSTILE}")  # {SECRET}
        super().on_turn(view)
"""


@dataclass
class Answer:
    status: int
    headers: dict
    html: str

    @property
    def text(self):
        return text_of(self.html)

    @property
    def game_ids(self):
        return re.findall(r'href="\./replay\?id=(\w+)">Watch<', self.html)

    def rows(self, table=0):
        body = re.findall(r"<table.*?</table>", self.html, re.S)[table].rpartition("</thead>")[2]
        rows = re.findall(r"<tr.*?</tr>", body, re.S)
        return [list(map(text_of, re.findall(r"<t[dh].*?</t[dh]>", row, re.S))) for row in rows]

    def addresses(self, attribute):
        pattern = f'{attribute}="[.](/[^"#]*)'
        return [html.unescape(found) for found in re.findall(pattern, self.html)]


def text_of(markup):
    visible = re.sub(r"<(style|script|select|noscript).*?</\1>|<[^>]*>", "", markup, flags=re.S)
    return " ".join(html.unescape(visible).split())


class Client:
    def __init__(self, address):
        self.address = address

    def get(self, path, method="GET", headers=(), **parameters):
        connection = HTTPConnection(urlsplit(self.address).netloc, timeout=240)
        query = f"?{urlencode(parameters)}" * bool(parameters)
        connection.request(method, path + query, headers=dict(headers))
        with connection.getresponse() as answer:
            found = Answer(answer.status, dict(answer.getheaders()), answer.read().decode())
        connection.close()
        return found

    def whole(self, path, **parameters):
        """A page with its panels after it, none of which may fail."""
        parts, fetched = [self.get(path, **parameters)], set()
        for part in parts:
            for address in part.addresses("data-source"):
                parts += [] if address in fetched else [self.get(address)]
                fetched.add(address)
        whole = Answer(max(part.status for part in parts), {}, "".join(p.html for p in parts))
        assert whole.status == 200, whole.text
        assert "could not be shown" not in whole.text, whole.text
        return whole

    def tour(self):
        """One page of each kind, found by following links, by its path."""
        seen, waiting = {}, ["/"]
        for address in waiting:
            if (kind := urlsplit(address).path) not in seen:
                seen[kind] = self.whole(address)
                waiting += seen[kind].addresses("href")
        return seen


def files_of(folder):
    return {p: (p.stat().st_mtime_ns, p.stat().st_size) for p in Path(folder).rglob("*")}

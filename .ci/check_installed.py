"""Check what an installed wheel made and serves. Arguments: a cut-out, and the editor's address."""

import sys
from pathlib import Path
from urllib.parse import urljoin
from urllib.request import ProxyHandler, build_opener

from PIL import Image

import automatte

CHECKOUT = Path(__file__).parents[1]
PAGE = CHECKOUT / "src/automatte/editor/page"
cutout, address = sys.argv[1:]

assert not Path(automatte.__file__).is_relative_to(CHECKOUT)

with Image.open(cutout) as image:
    face, shuttle = image.getpixel((210, 120)), image.getpixel((440, 130))
assert (face[3], shuttle[3]) == (255, 0), (face, shuttle)

fetch = build_opener(ProxyHandler({})).open
assert b"<html" in fetch(address).read()
for path in PAGE.iterdir():
    assert fetch(urljoin(address, path.name)).read() == path.read_bytes(), path.name
print("The installed command cuts, and its editor serves every file of the page.")

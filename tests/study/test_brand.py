"""Reading a brand.yml."""

import io
from base64 import b64decode

import pytest
from PIL import Image

from brier_report import InputError, limits
from brier_report.study.brand import load_brand

pytestmark = pytest.mark.quick

SVG = b'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 9 3"><rect width="9" height="3"/></svg>'


def picture(kind):
    out = io.BytesIO()
    Image.new("RGB", (6, 2), "red").save(out, kind)
    return out.getvalue()


@pytest.fixture
def load(tmp_path):
    (tmp_path / "house").mkdir()
    files = {"a.png": picture("PNG"), "b.svg": SVG, "c.JPG": picture("JPEG"), "cut.png": picture("PNG")[:40]}
    for name, content in (files | {"big.svg": SVG.ljust(limits.LOGO_BYTES + 1)}).items():
        (tmp_path / "house" / name).write_bytes(content)

    def brand_of(text):
        (tmp_path / "house" / "_brand.yml").write_text(text)
        return load_brand("house/_brand.yml", tmp_path)

    return brand_of


@pytest.mark.parametrize(
    ("colours", "expected"),
    [
        ("{primary: '#447099'}", "#447099"),
        ("{primary: '#F80'}", "#ff8800"),
        ("{primary: navy}", "#000080"),
        ("{primary: 'rgb(1, 2, 3)'}", "#010203"),
        ("{palette: {blue: '#123456', sea: blue}, primary: sea}", "#123456"),
        ("{palette: {blue: blue}, primary: blue}", "#0000ff"),
        ("{secondary: '#654321', primary: secondary}", "#654321"),
        ("{palette: {ink: '#111111'}, primary: {light: ink, dark: white}}", "#111111"),
    ],
)
def test_the_primary_colour(load, colours, expected):
    assert load(f"color: {colours}").colour == expected


@pytest.mark.parametrize(
    ("logo", "media", "content"),
    [
        ("a.png", "png", picture("PNG")),
        ("{small: a.png, medium: b.svg, large: c.JPG}", "svg+xml", SVG),
        ("{large: c.JPG}", "jpeg", picture("JPEG")),
        ("{medium: {light: b.svg, dark: a.png}}", "svg+xml", SVG),
        ("{images: {mark: {path: b.svg, alt: Ours}}, small: {light: mark}}", "svg+xml", SVG),
    ],
    ids=["bare", "medium first", "large alone", "light", "by name"],
)
def test_the_logo_is_found_from_the_brand_files_folder(load, logo, media, content):
    kind, _, encoded = load(f"logo: {logo}").logo.partition(";base64,")
    assert (kind, b64decode(encoded)) == (f"data:image/{media}", content)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("logo: https://example.invalid/a.png", "not a local file"),
        ("logo: absent.png", "absent.png cannot be read"),
        ("logo: {medium: wide}", "neither a name from logo.images"),
        ("logo: cut.png", "cannot be drawn"),
        ("logo: big.svg", "500,000 bytes"),
        ("logo: [a.png, b.svg]", "one file's path"),
        ("color:\n  primary: #447099", "in quotes"),
        ("color: {primary: 'red; x: y'}", "is not a colour"),
        ("color: {palette: {a: b, b: a}, primary: a}", "is not a colour"),
        ("typography: {base: Jura}", "neither a logo nor color.primary"),
        ("logo: [", "not valid YAML"),
    ],
)
def test_refusals_name_the_cause(load, text, cause):
    with pytest.raises(InputError, match=cause):
        load(text)

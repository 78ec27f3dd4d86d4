"""A photo and strokes to try things on. CREDIT.md says where they come from."""

from pathlib import Path

PHOTO = Path(__file__).with_name("photo.jpg")
STROKES = Path(__file__).with_name("strokes.png")

"""The window sizes that pages are tested at."""

DESKTOP = {"width": 1280, "height": 900}
PHONE = {"width": 390, "height": 844}

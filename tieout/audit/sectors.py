"""Sectors, from the SEC's industry codes. The codes are today's, since the SEC does not date them."""

UNKNOWN = "Unknown"
# Each range of codes, both ends included. The first that fits decides, so the narrow ones come first.
RANGES = (
    ("Technology", ((3570, 3579), (3660, 3679), (7370, 7379))),
    ("Health care", ((2830, 2836), (3840, 3851), (6324, 6324), (8000, 8099))),
    ("Energy", ((1200, 1399), (2900, 2999))),
    ("Communications", ((2700, 2799), (4800, 4899), (7800, 7999))),
    ("Utilities", ((4900, 4949),)),
    ("Real estate", ((6500, 6599), (6798, 6798))),
    ("Finance", ((6000, 6799),)),
    ("Consumer", ((100, 999), (2000, 2399), (2840, 2844), (3000, 3199), (3710, 3716), (5200, 5999), (7000, 7299))),
    ("Materials", ((1000, 1499), (2400, 2699), (2800, 2899), (3200, 3399))),
    ("Industry and services", ((1500, 8999),)),
)


def of(sic: str) -> str:
    code = int(sic) if sic.isdecimal() else 0
    return next((name for name, ranges in RANGES if any(low <= code <= high for low, high in ranges)), UNKNOWN)

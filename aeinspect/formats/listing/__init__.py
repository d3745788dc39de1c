"""AEwin's line display, saved as text or logged as it records."""

from aeinspect.formats.listing.reader import ListingReader

READER = ListingReader

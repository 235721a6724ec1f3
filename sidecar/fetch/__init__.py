"""Reading one page, safely."""

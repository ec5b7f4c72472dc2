"""The measures that can be asked for, one module each. Listing them imports none."""

import pkgutil

NAMES = tuple(each.name for each in pkgutil.iter_modules(__path__))

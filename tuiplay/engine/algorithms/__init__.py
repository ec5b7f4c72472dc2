"""The built-in learning rules, one module each. Listing them imports none."""

import pkgutil

NAMES = tuple(each.name.replace("_", "-") for each in pkgutil.iter_modules(__path__))

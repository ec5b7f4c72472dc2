"""`tuiplay.check`"""

from tuiplay.checker.rules.judging import check_rule

check = check_rule

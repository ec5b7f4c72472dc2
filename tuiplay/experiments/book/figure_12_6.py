"""Figure 12.6: TD(λ) with accumulating traces on the 19-state random walk"""

from tuiplay.experiments.book.common.walks import LAMBDAS, WALKS, early_error

SWEEPS = [dict(WALKS, algo="td-lambda", trace="accumulating", lam=LAMBDAS)]
panels = early_error

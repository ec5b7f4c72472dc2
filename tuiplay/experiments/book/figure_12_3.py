"""Figure 12.3: the offline λ-return on the 19-state random walk"""

from tuiplay.experiments.book.common.walks import LAMBDAS, WALKS, early_error

SWEEPS = [dict(WALKS, algo="lambda-return", lam=LAMBDAS)]
panels = early_error
